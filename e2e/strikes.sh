# shellcheck shell=bash
# What the kill tests start with: an operator that retries soon, and the ways to end a pod. SEED picks among them.
source e2e/scenario.sh

seed=${SEED:-1}
RANDOM=$seed
# shellcheck disable=SC2034 # It is for the scenarios.
means=(SIGKILL SIGKILL deletion force-deletion)

# SIGKILL reaches a container's first process only from outside its namespace, so these pods share theirs.
share_processes() {
  operator patch deployment millrace --patch "{\"spec\": {\"template\": {\"spec\": {\"shareProcessNamespace\": $1}}}}"
  operator set env deployment millrace "MILLRACE_RETRY_INITIAL=$2" "MILLRACE_RETRY_MAX=$3"
  operator rollout status deployment millrace --timeout=4m
}
restore+=("share_processes false 5s 5m")
share_processes true 1s 2s >/dev/null

# commits TABLE: how many it has beyond the one that made it.
commits() { toolbox find /lake -path "*/$1/_delta_log/*" -name '[0-9]*[1-9]*.json' 2>/dev/null | wc -l || true; }
commits_past() { (($(commits "$1") > $2)); }

pod_of() {
  if [[ $1 == operator ]]; then
    namespace=millrace get 'pods -l app.kubernetes.io/name=millrace' \
      '.items[] | select(.metadata.deletionTimestamp == null and .status.containerStatuses[0].ready).metadata.name'
  else
    running "$1"
  fi | head -1 | grep .
}

has_stopped() { [[ $(running driver) != "$1" ]]; }

# strike VICTIM MEANS: fails if there was no such pod to strike.
strike() {
  local pod run=kubectl
  [[ $1 == operator ]] && run=operator
  pod=$(pod_of "$1") || return
  case $2 in
    SIGKILL)
      # The shell dies with its container, so what it printed tells whether the JVM was there.
      # shellcheck disable=SC2016
      [[ $($run exec "$pod" -- bash -c 'jvm=$(grep -lx java /proc/[0-9]*/comm | cut -d/ -f3)
        [[ $jvm ]] && echo found && kill -KILL $jvm' || true) == found ]] || return
      # The kubelet would restart it in place, but later each time.
      [[ $1 == driver || $1 == executor ]] || $run delete pod "$pod" --wait=false
      ;;
    deletion) $run delete pod "$pod" --wait=false ;;
    force-deletion) $run delete pod "$pod" --force --grace-period=0 ;;
  esac
}
