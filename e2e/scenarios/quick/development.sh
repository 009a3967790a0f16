# shellcheck shell=bash
# In development one driver takes update after update, sees each edit, and goes when it is idle.
source e2e/scenario.sh

edit() {
  pipeline dev <<YAML
development: true
compute: {sparkUI: true, idleTimeout: ${2:-1h}}
sources:
  - sql: CREATE OR REFRESH MATERIALIZED VIEW numbers AS SELECT id FROM range($1)
YAML
}

driver_uids() { get "$(pods driver)" '[.items[].metadata.uid]'; }
status_of() { curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code}' "$@"; }

edit 1
settles_as Completed dev-1
first=$(driver_uids)
driver=$(running driver)

for n in $(seq 2 $((1 + ${EDITS:-1}))); do
  edited=$(date +%s%3N)
  edit "$n"
  settles_as Completed "dev-$n"
  expect "it ran the edited code" "$n" "$(get "pipelineupdate/dev-$n" '.status.flows[0].outputRows')"
  started=$(kubectl logs "$driver" | grep -iE 'numbers.* running' | tail -1 | cut -d' ' -f1)
  say "from the edit to its first flow: $(($(date -d "$started" +%s%3N) - edited)) ms"
done
expect "the same pod ran them all" "$first" "$(driver_uids)"

forward "$driver" 7070
expect "health needs no token" 200 "$(status_of "$address/healthz")"
expect "a caller without the token is refused" 401 "$(status_of -X POST "$address/v1/shutdown")"
expect "so is one with a wrong token" 401 "$(status_of -X PUT -H 'Authorization: Bearer wrong' "$address/v1/updates/x")"

forward "$driver" 4040
expect_match "Spark's UI is served" 'Completed Jobs' "$(curl --silent --noproxy '*' "$address/jobs/")"

edit "$n" 1s
await "the idle driver is gone" "$(pods driver)" '.items == []'
