# shellcheck shell=bash
# Numbered rows are pushed to two endpoint pods while those and the driver are killed. Afterwards every row that was
# acknowledged must be there once, and every count exact.
source e2e/strikes.sh

kills=${KILLS:-18}
kubectl create secret generic tokens --from-literal token=for-this-test >/dev/null
apply <<'YAML'
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata: {name: pushed}
spec:
  pipelineRef: {name: numbers}
  target: {name: pushed, type: StreamingTable, schema: n BIGINT}
  push: {tokenSecretRef: {name: tokens}, replicas: 2, cpu: 100m}
---
apiVersion: millrace.dev/v1alpha1
kind: Expectation
metadata: {name: not-seven}
spec: {pipelineRef: {name: numbers}, datasets: [pushed], condition: n % 10 != 7, action: Quarantine}
YAML
pipeline numbers <<'YAML'
mode: Continuous
requires: {flows: [pushed], expectations: [not-seven]}
compute: {podTemplate: {spec: {shareProcessNamespace: true}}}
YAML
start_toolbox lake
await "the endpoint is ready" flow/pushed '.status.endpoint.readyReplicas == 2'
in_background "$scratch/produced" exec toolbox -- python3 -c "$(<e2e/scenarios/faults/producer.py)" \
  http://push-pushed/v1/tables/pushed/insert for-this-test
producer=$!

takes_rows() { toolbox rm /lake/acknowledged && sleep 1 && toolbox test -e /lake/acknowledged; }
is_ready() { holds "$(pods push)" '[.items[] | select(.metadata.deletionTimestamp == null and .status.containerStatuses[0].ready)] | length == 2'; }

committed=0
for ((n = 0; n < kills; n++)); do
  victim=push how=${means[RANDOM % ${#means[@]}]}
  ((n % 3 < 2)) || victim=driver
  wait_until "both endpoint pods are ready" is_ready
  [[ $victim != driver ]] || wait_until "the table grows" commits_past pushed "$committed"
  driver=$(running driver)
  sleep $((RANDOM % 3)).$((RANDOM % 10))
  wait_until "the $victim pod is struck" strike $victim "$how"
  if [[ $victim == driver ]]; then
    wait_until "the driver is gone" has_stopped "$driver"
    committed=$(commits pushed)
  elif ((n % 6 == 1)); then
    wait_until "the other endpoint pod is struck too" strike push SIGKILL
  fi
  wait_until "rows are acknowledged" takes_rows
  say "kill $((n + 1)): the $victim pod by $how; the table has $(commits pushed) commits"
done

toolbox touch /lake/stop
wait $producer || fail "the producer: $(<"$scratch/produced")"
read -r total retried <"$scratch/produced"
tenth=$((total / 10))
((retried > 0)) || fail "no kill reached a request"
is_drained() { [[ -z $(toolbox find /lake/pipelines -name '*.rows') ]]; }
eventually "no row waits any longer" is_drained
await "all $total rows have been judged" pipelineupdate/numbers-1 ".status.flows[0] | .outputRows + .quarantinedRows >= $total"
kubectl patch pipeline numbers --type merge --patch '{"spec": {"suspend": true}}' >/dev/null
settles_as Canceled numbers-1

expect "the counts are exact" "[$((9 * tenth)),$tenth]" "$(get pipelineupdate/numbers-1 '.status.flows[0] | [.outputRows, .quarantinedRows]')"
expect "every acknowledged row is in its table once" "[$total,$total,1,$total,$tenth]" \
  "$(sql 'SELECT count(*), count(DISTINCT n), min(n), max(n), count_if(held AND n % 10 = 7)
    FROM (SELECT n, false AS held FROM pushed UNION ALL SELECT n, true FROM pushed_quarantine)')"
say "seed $seed: $kills rounds, $(get pipelineupdate/numbers-1 .status.attempt) attempts, $total rows, $retried requests sent again after a failure"
