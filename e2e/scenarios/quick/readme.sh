# shellcheck shell=bash
# The README's SQL, its manifest and its commands for a cluster, as they are written.
source e2e/scenario.sh
source e2e/readme.sh

expect "this is the README's only manifest" 1 "$(grep -c '^```yaml' README.md)"
readme sql 1 >"$scratch/shop.sql"
readme yaml 1 >"$scratch/shop.yaml"
readme sh 2 >"$scratch/commands"
cp "$KUBECONFIG" "$scratch/kubeconfig"
command kubectl --kubeconfig "$scratch/kubeconfig" config set-context --current --namespace "$namespace" >/dev/null

output=$(PATH=$PWD/target/millrace/bin:$PATH KUBECONFIG=$scratch/kubeconfig && cd "$scratch" && bash -e commands)
echo "$output"
expect_match "status shows the flows" 'sold +Completed' "$output"
expect "the view agrees with the files" "$(expected_sales)" "$(shown_sales <<<"$output")"
