# shellcheck shell=bash
# The packaged chart is upgraded and uninstalled under a running stream. Its driver is never restarted, and the data stays.
source e2e/scenario.sh

chart=target/millrace-$VERSION.tgz
helm get values millrace --namespace millrace --output yaml >"$scratch/values.yaml"
install() { helm upgrade --install millrace "$chart" --namespace millrace --reset-values --values "$scratch/values.yaml" --wait "$@"; }
feed() { echo "{\"n\": $1}" | land "$1.json"; }
written() { await "$1" pipelineupdate/stream-1 ".status | .state == \"Running\" and .attempt == 1 and .outputRows == $2"; }
driver_process() { get "$(pods driver)" '[.items[] | .metadata.uid, .status.containerStatuses[].containerID]'; }
leads_instead_of() { [[ $(leader) == millrace-* && $(leader) != "$1" ]]; }

start_toolbox lake
feed 1
pipeline stream <<'YAML'
mode: Continuous
configuration: {pipelines.trigger.interval: 1 second}
sources:
  - sql: CREATE OR REFRESH STREAMING TABLE numbers AS SELECT n FROM STREAM read_files('/lake/landing', format => 'json')
YAML
written "the first row is written" 1
driver=$(driver_process) first=$(leader)

# A later release names another runner image. This one does not exist, so a driver that took it would never start.
restore+=(install)
kubectl apply -f charts/millrace/crds >/dev/null
install --set runnerImage.tag=next >/dev/null
eventually "the upgraded operator leads" leads_instead_of "$first"
feed 2
written "it follows the same attempt" 2
expect "on the same driver" "$driver" "$(driver_process)"

helm uninstall millrace --namespace millrace --wait >/dev/null
expect "the operator is gone" "" "$(operator get deployments --output name)"
expect "the data stays" '[2,3]' "$(sql 'SELECT count(*), sum(n) FROM numbers')"

install >/dev/null
feed 3
written "installed again, it follows the same attempt" 3
expect "still on the same driver" "$driver" "$(driver_process)"
expect "no other update ran" '["stream-1"]' "$(get pipelineupdates '[.items[] | select(.spec.validateOnly | not).metadata.name]')"
