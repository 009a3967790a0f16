# shellcheck shell=bash
# In production each attempt has a fresh driver and a log of its own, and a mistake is not tried twice.
source e2e/scenario.sh

start_toolbox lake
echo '{"n": 0}' | land 1.json
in_background "$scratch/uids" get pods --selector millrace.dev/role=driver --watch --no-headers --output custom-columns=:metadata.uid

pipeline flaky <<'YAML'
retries: {flow: 0, update: 1}
sources:
  - sql: CREATE OR REFRESH STREAMING TABLE shares AS SELECT 1 / n AS share FROM STREAM read_files('/lake/landing', format => 'json')
YAML
settles_as Failed flaky-1
expect "it was tried twice" '[2,"FlowFailed"]' "$(get pipelineupdate/flaky-1 '.status | [.attempt, .reason]')"
expect "on two pods" 2 "$(sort -u "$scratch/uids" | wc -l)"
expect "each attempt's log is in storage" 2 \
  "$(toolbox sh -c "grep -l DIVIDE_BY_ZERO /lake/pipelines/$namespace/flaky/logs/*/00001.log | wc -l")"

kept=$(get pipelineupdate/flaky-1 .status.failedPod)
await "only the last failed pod is kept, and has failed" "$(pods driver)" \
  "[.items[] | [.metadata.name, .status.phase]] == [[\"$kept\", \"Failed\"]]"
expect "its termination message has the result" FlowFailed \
  "$(get "pod/$kept" '.status.containerStatuses[0].state.terminated.message | fromjson.reason')"
await "the Pipeline is Stalled" pipeline/flaky 'any(.status.conditions[]; .type == "Stalled" and .status == "True")'

pipeline flaky <<<'sources: [{sql: "CREATE OR REFRESH MATERIALIZED VEIW v AS SELECT 1"}]'
settles_as Failed flaky-2
expect "a mistake is not retried" '[1,"SyntaxError"]' "$(get pipelineupdate/flaky-2 '.status | [.attempt, .reason]')"
