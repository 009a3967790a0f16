# shellcheck shell=bash
# What every scenario starts with: a new namespace at the restricted Pod Security level, with the claim lake, and the
# words to test with.
source e2e/cluster/common.sh

scenario=$(basename "$0" .sh)
namespace=$scenario-$RANDOM
scratch=$(mktemp -d)
restore=()

kubectl() { command kubectl --namespace "$namespace" "$@"; }
operator() { command kubectl --namespace millrace "$@"; }
apply() { kubectl apply -f "${1:--}" >/dev/null; }

say() { printf '%4d s  %s\n' $SECONDS "$*"; }

fail() {
  say "FAILED: $*" >&2
  exit 1
}

# expect WHAT EXPECTED ACTUAL
expect() {
  [[ $3 == "$2" ]] || fail "$1: expected $2, got $3"
  say "$1"
}

# expect_match WHAT REGEX TEXT
expect_match() {
  grep -qE -- "$2" <<<"$3" || fail "$1: nothing matches $2 in:"$'\n'"$3"
  say "$1"
}

# wait_until WHAT COMMAND...: the limit only ends a hang, and is no test of speed.
wait_until() {
  local what=$1 deadline=$((SECONDS + ${E2E_PATIENCE:-240}))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "waited in vain until $what"
    sleep 1
  done
}

eventually() {
  wait_until "$@"
  say "$1"
}

# get RESOURCE FILTER: what a jq filter makes of the resource. RESOURCE may hold a selector: 'pods -l a=b'.
get() {
  local words
  read -ra words <<<"$1"
  kubectl get "${words[@]}" --output json | jq -cr "$2"
}

holds() { [[ $(get "$1" "$2") == true ]]; }

# await WHAT RESOURCE FILTER
await() { eventually "$1" holds "$2" "$3"; }

# settles_as STATE UPDATE: fails at once if the update ends in another state.
settles_as() {
  wait_until "update $2 ends" holds "pipelineupdate/$2" '.status.state | IN("Completed", "Failed", "Canceled")'
  expect "update $2 is $1" "$1" "$(get "pipelineupdate/$2" .status.state)"
}

pods() { echo "pods -l millrace.dev/role=$1"; }
running() { get "$(pods "$1")" '.items[] | select(.status.phase == "Running" and .metadata.deletionTimestamp == null).metadata.name'; }
runs() { [[ $(running "$1" | wc -l) -eq $2 ]]; }

# pipeline NAME <SPEC: applies a Pipeline with pods that start fast and fit a small node.
pipeline() {
  { printf 'apiVersion: millrace.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: %s}\nspec:\n' "$1" && sed 's/^/  /'; } |
    kubectl create --dry-run=client --validate=false --output json -f - |
    jq '.spec |= ({compute: {driver: {cpu: "100m"}}} * .)
      | .spec.storage //= {claimName: "lake"}
      | .spec.env += [{name: "MILLRACE_JAVA_OPTS", value: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}]' |
    apply
}

# start_pod NAME IMAGE FIELDS COMMAND...: FIELDS is a jq filter that edits the pod.
start_pod() {
  jq -n --arg name "$1" --arg image "$2" --args '{
    apiVersion: "v1", kind: "Pod", metadata: {name: $name, labels: {app: $name}},
    spec: {
      terminationGracePeriodSeconds: 0, enableServiceLinks: false,
      securityContext: {runAsNonRoot: true, fsGroup: 185, seccompProfile: {type: "RuntimeDefault"}},
      containers: [{name: $name, image: $image, command: $ARGS.positional,
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: ["ALL"]}}}]}} | '"$3" -- "${@:4}" | apply
  kubectl wait --for=condition=Ready "pod/$1" --timeout=4m >/dev/null
}

# start_toolbox CLAIM: a pod with the millrace command and that claim at /lake.
start_toolbox() {
  start_pod toolbox "$(image runner)" '.spec.containers[0].volumeMounts = [{name: "lake", mountPath: "/lake"}]
    | .spec.volumes = [{name: "lake", persistentVolumeClaim: {claimName: "'"$1"'"}}]' sleep infinity
}

toolbox() { kubectl exec toolbox -- "$@"; }

# land FILE <CONTENT: the file appears whole in /lake/landing.
land() {
  kubectl exec -i toolbox -- sh -c "mkdir -p /lake/landing && cat >/lake/.partial && mv /lake/.partial /lake/landing/$1"
}

# sql QUERY: each row as a JSON array.
sql() {
  toolbox env MILLRACE_JAVA_OPTS=-XX:TieredStopAtLevel=1 millrace sql --storage "${storage:-/lake}" --output json "$1" |
    jq -c '[.[]]'
}

# in_background FILE ARGUMENT...: a kubectl that writes to FILE until the scenario ends.
in_background() { (exec kubectl --namespace "$namespace" "${@:2}") >"$1" 2>&1 & }

# forward POD PORT [NAMESPACE]: sets $address to a loopback URL of that port.
forward() {
  local log=$scratch/forward-${1//\//-}-$2
  in_background "$log" port-forward --namespace "${3:-$namespace}" --address 127.0.0.1 "$1" ":$2"
  wait_until "port $2 is forwarded" grep -q 'Forwarding from' "$log"
  # shellcheck disable=SC2034
  address=http://$(grep -om1 '127.0.0.1:[0-9]*' "$log")
}

# The operator's pod that holds the lease.
leader() { operator get leases --output json | jq -r '.items[0].spec.holderIdentity'; }

metrics() { operator get --raw "/api/v1/namespaces/millrace/pods/$(leader):8080/proxy/metrics"; }

describe_failure() {
  local pod
  kubectl get millrace --output yaml
  kubectl get pods,events --output wide
  for pod in $(kubectl get pods --output name); do
    echo "--- $pod"
    kubectl logs "$pod" --tail 150
  done
  echo "--- the operator"
  operator logs --selector app.kubernetes.io/name=millrace --tail 100
}

clean_up() {
  local status=$? step
  set +e
  jobs -p | xargs -r kill 2>/dev/null
  ((status == 0)) || describe_failure
  for step in "${restore[@]}"; do $step >/dev/null; done
  kubectl delete pipelines --all --timeout=2m >/dev/null
  kubectl delete pods --all --grace-period=1 --timeout=1m >/dev/null
  command kubectl delete namespace "$namespace" --wait=false >/dev/null
  rm -rf "$scratch"
  exit $status
}

trap clean_up EXIT
kubectl create namespace "$namespace" >/dev/null
kubectl label namespace "$namespace" pod-security.kubernetes.io/enforce=restricted >/dev/null
helm template millrace charts/millrace --namespace millrace --set "pipelineNamespaces={$namespace}" \
  --show-only templates/driver-rbac.yaml --show-only templates/network-policy.yaml |
  command kubectl create --dry-run=client --output json -f - |
  jq --arg namespace "$namespace" 'select(.metadata.namespace == $namespace)' | apply
apply e2e/cluster/config/lake.yaml
wait_until "the namespace can hold pods" kubectl get serviceaccount default
