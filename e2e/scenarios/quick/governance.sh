# shellcheck shell=bash
# Two service accounts get different rows and masked values of one table from the query service, and a third is refused.
# A rule in the operator's namespace guards the pipeline by its namespace's label.
source e2e/scenario.sh

chart() { helm upgrade millrace charts/millrace --namespace millrace --reuse-values --set "$1" >/dev/null; }
restore+=("chart queryService.enabled=false" "operator delete expectation $namespace")

kubectl label namespace "$namespace" "governed=$namespace" >/dev/null
operator apply -f - >/dev/null <<YAML
apiVersion: millrace.dev/v1alpha1
kind: Expectation
metadata: {name: $namespace}
spec:
  pipelineSelector: {}
  namespaceSelector: {matchLabels: {governed: $namespace}}
  datasets: ["*"]
  condition: id != 2
  action: Quarantine
  onMissingColumn: Skip
YAML
pipeline payroll <<YAML
configuration: {north_manager: "system:serviceaccount:$namespace:north", south_manager: "system:serviceaccount:$namespace:south"}
sources: [{path: /opt/millrace/examples/payroll}]
YAML
for account in north south stranger; do kubectl create serviceaccount $account >/dev/null; done
kubectl create role payroll --verb get --resource pipelines/tables --resource-name payroll >/dev/null
kubectl create rolebinding payroll --role payroll --serviceaccount "$namespace:north" --serviceaccount "$namespace:south" >/dev/null
kubectl create role watch --verb get,list --resource pipelines >/dev/null
kubectl create rolebinding watch --role watch --serviceaccount "$namespace:stranger" >/dev/null
settles_as Completed payroll-1

lists() { [[ $(namespace=millrace get "expectation/$1" '.status.matched') == "$2" ]]; }
eventually "the rule lists what it matched" lists "$namespace" \
  "[{\"datasets\":[\"main.default.staff\"],\"failed\":1,\"passed\":2,\"pipeline\":\"$namespace/payroll\"}]"

chart "queryService.enabled=true,queryService.namespace=$namespace,queryService.storage.claimName=lake,queryService.cpu=100m"
kubectl rollout status deployment millrace-query --timeout=4m >/dev/null
forward deployment/millrace-query 8080

query() { target/millrace/bin/millrace sql --server "$address" --output json "$@" 2>&1 | paste -sd ' ' || true; }
ask() { query --namespace "$namespace" --service-account "$1" "$2"; }
# send FLAG...: a token of north, as kubectl makes it with those flags.
send() { kubectl create token north "$@" >"$scratch/token" && query --token-file "$scratch/token" 'SELECT 1 AS n'; }
expect "north sees its region, masked" '{"id":1,"region":"north","account":"****41"}' "$(ask north 'SELECT * FROM staff')"
expect "south sees another" '{"id":3,"region":"south","account":"****63"}' "$(ask south 'SELECT * FROM staff')"
expect "the quarantine has the policy too" '{"account":"****52"}|' \
  "$(ask north 'SELECT account FROM staff_quarantine')|$(ask south 'SELECT account FROM staff_quarantine')"
expect_match "an account that may only get the Pipeline is refused" 'AccessDenied.*:stranger may read' "$(ask stranger 'SELECT * FROM staff')"
expect_match "so is a token for another audience" 'does not accept this token' "$(send --audience other)"
expect_match "and one for the API server" 'does not accept this token' "$(send)"
# shellcheck disable=SC2016
expect_match "and a read by path" QueryRefused "$(ask north 'SELECT * FROM delta.`/lake/tables/main/default/staff`')"
expect "a token for the service may come from a file" '{"n":1}' "$(send --audience millrace-query)"

cp "$KUBECONFIG" "$scratch/kubeconfig"
kubectl --kubeconfig "$scratch/kubeconfig" config set-credentials south --token "$(kubectl create token south)" >/dev/null
command kubectl --kubeconfig "$scratch/kubeconfig" config set-context --current --user south >/dev/null
as_south() { query --kubeconfig "$scratch/kubeconfig" 'SELECT current_user() AS name'; }
expect_match "the kubeconfig's token is not sent" 'makes you no token.*kubectl create token south' "$(as_south)"
kubectl create role own-token --verb create --resource serviceaccounts/token --resource-name south >/dev/null
kubectl create rolebinding own-token --role own-token --serviceaccount "$namespace:south" >/dev/null
expect "an account that may make its own token needs no flag" "{\"name\":\"system:serviceaccount:$namespace:south\"}" "$(as_south)"

log=$(kubectl logs deployment/millrace-query)
expect_match "the log says who ran what" ':north","statement":"SELECT \* FROM staff","outcome":"Completed","rows":1,' "$log"
expect_match "and who was refused" ':stranger",.*"outcome":"AccessDenied"' "$log"
expect "it holds no token" 0 "$(grep -c eyJ <<<"$log" || true)"
