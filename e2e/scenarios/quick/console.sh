# shellcheck shell=bash
# The console finds a failure's rule, row and line. Each account sees what RBAC lets it get.
source e2e/scenario.sh

# api TOKEN ROUTE FILTER
api() { curl --silent --header "Authorization: Bearer $1" "$address/api/$2" | jq -cr "$3"; }
code() { curl --silent --output /dev/null --write-out '%{http_code}' "$@"; }
over_network() { operator get --raw "/api/v1/namespaces/millrace/$1:8090/proxy/api/viewer" 2>&1 || true; }

pipeline shop <<'YAML'
sources:
  - sql: |
      CREATE TEMPORARY VIEW raw AS SELECT * FROM VALUES (1, 5), (2, -7) AS raw(id, amount);
      CREATE OR REFRESH MATERIALIZED VIEW orders (
        CONSTRAINT paid EXPECT (total > 0) ON VIOLATION FAIL UPDATE
      ) AS SELECT id, amount AS total FROM raw;
YAML
kubectl create serviceaccount engineer >/dev/null
kubectl create serviceaccount watcher >/dev/null
kubectl create role watch --verb get,list --resource pipelines,pipelineupdates >/dev/null
kubectl create role inspect --verb get --resource configmaps,pods/log >/dev/null
kubectl create rolebinding watch --role watch --serviceaccount "$namespace:engineer" --serviceaccount "$namespace:watcher" >/dev/null
kubectl create rolebinding inspect --role inspect --serviceaccount "$namespace:engineer" >/dev/null
settles_as Failed shop-1

errors=updates/$namespace/shop-1/errors graph=pipelines/$namespace/shop/graph
fault='.errors[0] | [.problem.message, .detail, .excerpt.lines[.problem.place.line - .excerpt.firstLine]] | join(" | ")'
found='expectation paid .* \| The row: .*-7.* \| +CONSTRAINT paid '
forward "$(leader)" 8090 millrace
admin=$(operator create token millrace --audience millrace-console)
expect_match "the manual's token shows the rule, the row and the line" "$found" "$(api "$admin" "$errors" "$fault")"
expect "and the column's lineage" '[{"dataset":"raw","column":"amount"}]' \
  "$(api "$admin" "$graph" '[.datasets[].columns[] | select(.name == "total").sources[] | .dataset |= split(".")[-1]]')"
expect "the image has the page and its libraries" 200200200 "$(code "$address/")$(code "$address/lib/cytoscape.js")$(code "$address/lib/dagre.js")"
expect "a forwarded port asks for a token" 401 "$(code "$address/api/pipelines")"
expect_match "so does the Service" 'must be logged in' "$(over_network services/millrace-console)"
await "the failed driver's pod does not show as Completed" "pod/$(get pipelineupdate/shop-1 .status.failedPod)" \
  '.status | .phase == "Failed" and .containerStatuses[0].state.terminated.reason == "Error"'

engineer=$(kubectl create token engineer --audience millrace-console)
watcher=$(kubectl create token watcher --audience millrace-console)
stranger=$(kubectl create token default --audience millrace-console)
expect "a token for another audience is refused" 401 \
  "$(code --header "Authorization: Bearer $(kubectl create token engineer --audience other)" "$address/api/pipelines")"
expect "so is one for the API server" 401 "$(code --header "Authorization: Bearer $(kubectl create token engineer)" "$address/api/pipelines")"
expect_match "the engineer sees the rule, the row and the line" "$found" "$(api "$engineer" "$errors" "$fault")"
expect "the watcher sees the pipeline" '[["shop","Failed"]]' "$(api "$watcher" pipelines '[.items[] | [.name, .state]]')"
expect "but neither code nor row" '["problem"]' "$(api "$watcher" "$errors" '.errors[0] | keys')"
expect_match "nor the graph" 'may not get configmaps' "$(api "$watcher" "$graph" .message)"
expect "an account without a Role sees no pipeline" '[0,[]]' "$(api "$stranger" pipelines '[.total, .namespaces]')"
expect_match "and no update" 'may not get pipelineupdates' "$(api "$stranger" "$errors" .message)"

kubectl delete pipeline shop >/dev/null
await "the graph and the excerpts go with the Pipeline" 'configmaps -l millrace.dev/pipeline' '.items == []'
