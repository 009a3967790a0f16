# shellcheck shell=bash
# An account that may only create Pipelines gets no pod that is a server's or opens the node, and a driver's token reaches
# only that driver's executors. No Spark starts, and the pods that must be refused are asked for in dry runs.
source e2e/scenario.sh

# Only Millrace's own rules are to refuse anything here.
kubectl label namespace "$namespace" pod-security.kubernetes.io/enforce- >/dev/null
kubectl create serviceaccount tenant >/dev/null
kubectl create role author --verb create --resource pipelines >/dev/null
kubectl create rolebinding author --role author --serviceaccount "$namespace:tenant" >/dev/null
kubectl create serviceaccount millrace-query >/dev/null

# Each is a name, a pod template, and what the admission policy says of it. An API server without --allow-privileged
# refuses a privileged container itself, before any policy is asked.
templates=$(cat <<'TABLE'
account|{"spec": {"serviceAccountName": "millrace-query"}}|servers
alias|{"spec": {"serviceAccount": "millrace-query"}}|servers
labels|{"metadata": {"labels": {"app.kubernetes.io/name": "millrace-query", "app.kubernetes.io/component": "query"}}}|servers
token|{"spec": {"volumes": [{"name": "v", "projected": {"sources": [{"serviceAccountToken": {"path": "t", "audience": "millrace-query"}}]}}]}}|servers
privileged|{"spec": {"initContainers": [{"name": "a", "image": "absent", "securityContext": {"privileged": true}}]}}|allowPrivileged|disallowed by cluster policy
capability|{"spec": {"containers": [{"name": "a", "image": "absent", "securityContext": {"capabilities": {"add": ["SYS_ADMIN"]}}}]}}|allowPrivileged
seccomp|{"spec": {"securityContext": {"seccompProfile": {"type": "Unconfined"}}}}|allowPrivileged
processes|{"spec": {"hostPID": true}}|allowPrivileged
path|{"spec": {"volumes": [{"name": "v", "hostPath": {"path": "/absent"}}]}}|allowHostPath
network|{"spec": {"hostNetwork": true}}|allowHostNetwork
port|{"spec": {"containers": [{"name": "a", "image": "absent", "ports": [{"containerPort": 9, "hostPort": 9}]}]}}|allowHostNetwork
TABLE
)

# manifest NAME TEMPLATE: its pods fit no node, so none would start even if it were made.
manifest() {
  jq -n --arg name "$1" --argjson template "$2" '{apiVersion: "millrace.dev/v1alpha1", kind: "Pipeline", metadata: {name: $name},
    spec: {storage: {claimName: "lake"}, compute: {podTemplate: ($template * {spec: {nodeSelector: {absent: "true"}}})}}}'
}
refused='any(.status.conditions[]?; .type == "Stalled" and .reason == "PipelineRefused")'

while IFS='|' read -r name template _; do manifest "$name" "$template"; done <<<"$templates" |
  kubectl create --as "system:serviceaccount:$namespace:tenant" -f - >/dev/null
await "the operator refuses each Pipeline" pipelines "[.items[] | select($refused)] | length == $(wc -l <<<"$templates")"
expect_match "so does the command" PipelineRefused "$(target/millrace/bin/millrace events path --namespace "$namespace" 2>&1 || true)"
expect "no pod or update is made" '[]' "$(get pods,pipelineupdates .items)"

is_refused_in() { command kubectl get pipeline "$namespace" --namespace "$1" --output json | jq -e "$refused"; }
for own in millrace kube-system; do
  restore+=("command kubectl delete pipeline $namespace --namespace $own")
  manifest "$namespace" '{}' | command kubectl create --namespace $own -f - >/dev/null
  eventually "a Pipeline in $own is refused" is_refused_in $own
done

expect_match "no Secret gets a server's token" "token of one of Millrace's servers" "$(kubectl create --dry-run=server -f - 2>&1 <<'YAML' || true
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata: {name: token, annotations: {kubernetes.io/service-account.name: millrace-query}}
YAML
)"

# Stand-ins for drivers: one with the chart's account, and one with an account of its own that has the chart's Role.
kubectl create serviceaccount shop >/dev/null
kubectl create rolebinding shop-driver --role millrace-driver --serviceaccount "$namespace:shop" >/dev/null
pod() {
  jq -n --arg name "$1" --argjson more "$2" '{apiVersion: "v1", kind: "Pod", metadata: {name: $name},
    spec: {nodeSelector: {absent: "true"}, containers: [{name: "spark", image: "absent"}]}} * $more'
}
# sign_in NAME ARGUMENT...: a kubeconfig with the token that kubectl makes from the arguments.
sign_in() {
  command kubectl config view --raw --minify --output json |
    jq --arg token "$(kubectl create token "${@:2}")" '.users[0].user = {token: $token}' >"$scratch/$1"
}
for driver in one:millrace-driver two:shop; do
  pod "${driver%:*}" "{\"spec\": {\"serviceAccountName\": \"${driver#*:}\"}}" | apply
  sign_in "${driver%:*}" "${driver#*:}" --bound-object-kind Pod --bound-object-name "${driver%:*}"
done
sign_in unbound millrace-driver

as() { kubectl --kubeconfig "$scratch/$1" "${@:2}" 2>&1 || true; }
# executor DRIVER: as Spark would ask for it.
executor() {
  pod "$1-exec-1" "$(get "pod/$1" '.metadata | {metadata: {
    labels: {"millrace.dev/role": "executor", "millrace.dev/driver": .name},
    ownerReferences: [{apiVersion: "v1", kind: "Pod", name, uid, controller: true}]}}')"
}
executor one >"$scratch/executor"
try() { jq "$2" "$scratch/executor" | as "$1" create --dry-run=server -f -; }

while IFS='|' read -r name template said; do
  expect_match "a driver cannot make what the operator refuses: $name" "$said" "$(try one ". * $template")"
done <<<"$templates"
for edit in 'del(.metadata.ownerReferences)' '.metadata.name = "two-exec-1"' '.metadata.labels["millrace.dev/role"] = "driver"' \
  '.metadata.labels["millrace.dev/endpoint"] = "push-clicks"'; do
  expect_match "nor a pod with $edit" 'must be its own executors' "$(try one "$edit")"
done
expect_match "nor another driver's executor" 'must be its own executors' "$(try two .)"
expect_match "a token that is bound to no pod makes none" 'must be its own executors' "$(try unbound .)"

for driver in one two; do
  expect_match "driver $driver makes its own executor" created "$(executor $driver | as $driver create -f -)"
done
only_own='only its own executors'
expect_match "it may label it" labeled "$(as one label pod one-exec-1 spark-exec-inactive=true)"
expect_match "but not as a server" servers "$(as one label pod one-exec-1 app.kubernetes.io/name=millrace-query)"
expect_match "it cannot change another's" "$only_own" "$(as one label pod two-exec-1 spark-exec-inactive=true)"
expect_match "or delete it" "$only_own" "$(as one delete pod two-exec-1)"
expect_match "or delete a driver" "$only_own" "$(as two delete pod one)"
by_label() { as "$1" delete --raw "/api/v1/namespaces/$namespace/pods?labelSelector=millrace.dev/driver=$2"; }
expect_match "even by label" "$only_own" "$(by_label two one)"
by_label two two >/dev/null
expect "its own go by label, and all the others are there" '["one","one-exec-1","two"]' "$(get pods '[.items[].metadata.name]')"
