# shellcheck shell=bash
# The retail example, exactly as it is shipped.
source e2e/scenario.sh

# What the tables must hold, worked out from the files without Spark: id, sku, quantity and price of each sale.
data=examples/retail/data
{
  jq -r '[.order_id, .sku, .quantity, .price] | map(. // "") | join(",")' $data/web/*.json
  tail -qn +2 $data/tills/*.csv | cut -d, -f1,5-7
} >"$scratch/sales"
read -r total implausible kept cents < <(awk -F, '
  $3 < 1 || $3 > 100 { implausible++; next }
  $1 != "" { kept++; cents += $3 * int($4 * 100 + 0.5) }
  END { print NR, implausible, kept, cents }' "$scratch/sales")

apply examples/retail/pipeline.yaml
settles_as Completed retail-1
kubectl wait --for=condition=Ready pipeline/retail flow/till-sales expectation/plausible-quantity --timeout=1m
await "the Expectation has its counts" expectation/plausible-quantity \
  ".status | .passed == $((total - implausible)) and .failed == $implausible"
expect "one apply made one update" 1 "$(get pipelineupdates '.items | length')"

listing=$(kubectl get pipelines,flows,expectations,pipelineupdates)
echo "$listing"
expect_match "the Pipeline's columns" '/retail +Triggered +True ' "$listing"
expect_match "the Flow's columns" '/till-sales +retail +sales +True +Completed +[1-9][0-9]+ ' "$listing"
expect_match "the Expectation's columns" "/plausible-quantity +retail +Quarantine +True +[0-9]+ +$implausible " "$listing"
expect_match "the update's columns" '/retail-1 +retail +Completed +Change +1 +[1-9][0-9]+ ' "$listing"
expect_match "describe shows Events" '^ +Normal +\w*Completed ' "$(kubectl describe pipeline retail)"

metric() { metrics | grep "^$1{" | grep "namespace=\"$namespace\"" | grep -E "$2" | awk '{ sum += $NF } END { print sum + 0 }'; }
expect "metrics count updates" 1 "$(metric millrace_updates_total 'state="Completed"')"
expect "metrics count rows" "$kept" "$(metric millrace_flow_rows_total '_sales".*outcome="written"')"
expect "metrics count violations" "$implausible" "$(metric millrace_expectation_rows_total 'plausible_quantity.*result="failed"')"

await "the driver's pod is gone" "$(pods driver)" '.items == []'
start_toolbox retail
expect_match "its log is in storage" 'revenue_by_category' "$(toolbox sh -c "cat /lake/pipelines/$namespace/retail/logs/*/*.log")"

kubectl delete pipeline retail >/dev/null
await "its updates go with a deleted Pipeline" pipelineupdates '.items == []'
apply examples/retail/pipeline.yaml
settles_as Completed retail-1
expect "applied again, it reads nothing twice" '[["NoOp",0]]' \
  "$(get pipelineupdate/retail-1 '[.status.flows[] | [.technique, .outputRows]] | unique')"
expect "the gold table agrees with the files" "[$kept,$cents]" \
  "$(sql 'SELECT sum(sales), bigint(sum(revenue) * 100) FROM retail.gold.revenue_by_category')"

resident=$(operator exec "$(leader)" -- cat /proc/1/status | awk '/^VmRSS/ { print int($2 / 1024) }')
((resident < 256)) || fail "the idle operator holds $resident MiB"
say "the idle operator holds $resident MiB"
