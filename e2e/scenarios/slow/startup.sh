# shellcheck shell=bash
# A driver that cannot start says why at once, ends at its deadline, and recovers when the spec is corrected.
source e2e/scenario.sh

edit() {
  pipeline stuck <<YAML
retries: {update: 0}
sources: [{sql: "CREATE OR REFRESH MATERIALIZED VIEW one AS SELECT 1 AS n"}]
$1
YAML
}

edit 'envFrom: [{secretRef: {name: absent}}]
compute: {startTimeout: 20s}'
await "status names the missing Secret" pipelineupdate/stuck-1 '.status.message | test("secret \"absent\" not found")'
settles_as Failed stuck-1

edit 'compute: {driver: {cpu: "999"}}'
await "status names the missing room" pipelineupdate/stuck-2 '.status.message | test("Insufficient cpu")'

edit ''
await "the corrected spec completes" pipeline/stuck '.status | .lastUpdate.state == "Completed"'
