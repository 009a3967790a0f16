# shellcheck shell=bash
# The tutorial's commands, as they are written, print each line of output that it shows.
source e2e/scenario.sh

# blocks LANGUAGE: the lines of all those blocks of code.
blocks() { awk -v fence="\`\`\`$1" '$0 == "```" {inside = 0} inside {print} $0 == fence {inside = 1}' docs/start/tutorial.md; }

blocks sh >"$scratch/commands"
cp "$KUBECONFIG" "$scratch/kubeconfig"
command kubectl --kubeconfig "$scratch/kubeconfig" config set-context --current --namespace "$namespace" >/dev/null

(PATH=$PWD/target/millrace/bin:$PATH KUBECONFIG=$scratch/kubeconfig && cd "$scratch" && bash -e commands) 2>&1 | tee "$scratch/output"
expect_match "the tutorial shows output" Completed "$(blocks text)"
expect "no line of it is missing" "" "$(blocks text | grep -vxFf "$scratch/output")"
