# shellcheck shell=bash
# A stream outlasts a broken edit and a change of leader, and resumes from its checkpoint after a good edit.
source e2e/scenario.sh

edit() {
  pipeline stream <<YAML
mode: Continuous
configuration: {pipelines.trigger.interval: 1 second}
sources:
  - sql: CREATE OR REFRESH STREAMING TABLE numbers AS SELECT $1 FROM STREAM read_files('/lake/landing', format => 'json')
YAML
}

feed() { echo "{\"n\": $1}" | land "$1.json"; }
driver_uid() { get "pod/$(running driver)" .metadata.uid; }
written() { await "$1" pipelineupdate/stream-1 ".status | .state == \"Running\" and .attempt == 1 and .outputRows == $2"; }
scale() { operator scale deployment millrace --replicas "$1" && operator rollout status deployment millrace --timeout=4m; }
leads_instead_of() { [[ $(leader) == millrace-* && $(leader) != "$1" ]]; }

start_toolbox lake
feed 1
edit n
written "the first row is written" 1
kubectl wait --for=condition=Ready pipeline/stream --timeout=1m
driver=$(driver_uid)

edit nonsense
await "the Pipeline shows the mistake" pipeline/stream \
  'any(.status.conditions[]; .type == "Stalled" and .status == "True" and (.message | test("nonsense")))'
feed 2
written "the stream goes on" 2

restore+=("scale 1")
first=$(leader)
scale 2 >/dev/null
expect "a second replica stands by" "$first" "$(leader)"
operator delete pod "$first" --wait=false >/dev/null
eventually "another replica leads" leads_instead_of "$first"
feed 3
written "it follows the same attempt" 3
expect "on the same driver" "$driver" "$(driver_uid)"

edit 'n, n * 10 AS tens'
settles_as Canceled stream-1
feed 4
await "a good edit takes over" pipelineupdates \
  'any(.items[].status; .state == "Running" and .continuous and .outputRows == 1)'
kubectl patch pipeline stream --type merge --patch '{"spec": {"suspend": true}}' >/dev/null
eventually "suspend stops the driver" runs driver 0
expect "every row is there once" '[4,10,40]' "$(sql 'SELECT count(*), sum(n), sum(tens) FROM numbers')"
