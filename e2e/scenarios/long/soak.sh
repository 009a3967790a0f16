# shellcheck shell=bash
# A continuous pipeline with files, AUTO CDC and an incremental view runs beside the development updates of another.
# It fails on a wrong row or a restart. What might grow is printed for each tenth of the time, and is for people to judge.
source e2e/scenario.sh

minutes=${MINUTES:-60} updates=${UPDATES:-100}
rows_per_file=100 keys=10000
tenth=$((minutes * 6))

# Unlike `pipeline`, this leaves the JVM's options as users get them.
plain_pipeline() {
  { printf 'apiVersion: millrace.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: %s}\nspec:\n' "$1" &&
    printf '  storage: {claimName: lake}\n  compute: {driver: {cpu: 100m}}\n' && sed 's/^/  /'; } | apply
}

edit() {
  seq "${1}01" "${1}99" | sed 's/.*/{"n": &}/' |
    kubectl exec -i toolbox -- sh -c "cat >/lake/.edit && mv /lake/.edit /lake/samples/$1.json"
  plain_pipeline dev <<YAML
development: true
schema: dev
sources:
  - sql: |
      CREATE OR REFRESH STREAMING TABLE samples (CONSTRAINT positive EXPECT (n > 0))
      AS SELECT n FROM STREAM read_files('/lake/samples', format => 'json');
      CREATE OR REFRESH MATERIALIZED VIEW buckets AS SELECT n % $(($1 + 1)) AS bucket, count(*) AS size FROM samples GROUP BY ALL;
YAML
}

driver_of() { get "pods -l millrace.dev/role=driver,millrace.dev/pipeline=$1" '.items[].metadata.name'; }

# jvm NAME NAMESPACE POD: the heap that survives a full collection, the threads and the resident memory.
jvm() {
  local inside=(command kubectl exec --namespace "$2" "$3" --)
  # A task that is running holds pages of 32 MiB, so this takes the least of three.
  for _ in 1 2 3; do
    "${inside[@]}" java -Xmx32m -m jdk.jcmd/sun.tools.jcmd.JCmd 1 GC.class_histogram | tee "target/e2e/soak/$1-$part.txt" |
      awk '$1 == "Total" {print int($3 / 2 ^ 20)}'
    sleep 1
  done | sort -n | sed -n "1s/^/$1: live heap in MiB\t$part\t/p"
  "${inside[@]}" cat /proc/1/status | awk -v name="$1" -v part="$part" '
    $1 == "Threads:" {print name ": threads", part, $2}
    $1 == "VmRSS:" {print name ": resident in MiB", part, int($2 / 1024)}' OFS='\t'
}

figure() { printf '%s\t%s\t%s\n' "$1" "$part" "$2"; }

sample() {
  jvm continuous "$namespace" "$steady_driver"
  jvm development "$namespace" "$dev_driver"
  jvm operator millrace "$(leader)"
  figure "continuous: bytes of status" "$(get 'pipeline/steady pipelineupdate/steady-1' '[.items[].status] | tojson | length')"
  figure "continuous: files of checkpoints" "$(toolbox find "/lake/pipelines/$namespace/steady/checkpoints" -type f | wc -l)"
  figure "development: bytes of status" "$(get pipeline/dev '.status | tojson | length')"
  figure "development: PipelineUpdates" "$(get pipelineupdates '[.items[] | select(.spec.pipelineRef.name == "dev")] | length')"
}

# most_files NAME FOLDER: the most files that the Delta table held in each tenth.
most_files() {
  toolbox sh -c "cat $2/_delta_log/*0*[0-9].json" | jq -nr --arg name "$1" --argjson start "$start" --argjson tenth $tenth '
    [foreach inputs as $action ({files: 0};
      (select($action.commitInfo) | {files, at: $action.commitInfo.timestamp, before: .files})
        // (del(.before) | .files += (if $action.add then 1 elif $action.remove then -1 else 0 end));
      select(.before) | {part: ((.at / 1000 - $start) / $tenth | ceil), files})]
    | group_by(.part)[] | ["\($name): most files", .[0].part, (map(.files) | max)] | @tsv'
}

rm -rf target/e2e/soak && mkdir -p target/e2e/soak
figures=target/e2e/soak/figures.tsv
start_toolbox lake
# shellcheck disable=SC2016
toolbox bash -c 'mkdir /lake/landing /lake/samples
  for ((file = 0; ; file++)); do
    [[ -e /lake/stop ]] && echo $((file * $0)) >/lake/fed && exit
    seq $((file * $0 + 1)) $((file * $0 + $0)) | sed "s/.*/{\"n\": &}/" >/lake/.partial
    mv /lake/.partial /lake/landing/$file.json
    sleep 2
  done >/dev/null 2>&1 &' $rows_per_file

plain_pipeline steady <<YAML
mode: Continuous
configuration: {pipelines.trigger.interval: 10 seconds}
sources:
  - sql: |
      CREATE OR REFRESH STREAMING TABLE raw (CONSTRAINT positive EXPECT (n > 0) ON VIOLATION DROP ROW)
      AS SELECT n, n % $keys AS id, n % 7 AS plan FROM STREAM read_files('/lake/landing', format => 'json');
      CREATE OR REFRESH STREAMING TABLE latest;
      CREATE FLOW changes AS AUTO CDC INTO latest FROM STREAM(raw) KEYS (id) SEQUENCE BY n;
      CREATE OR REFRESH MATERIALIZED VIEW per_plan REFRESH POLICY INCREMENTAL
      AS SELECT plan, count(*) AS members, sum(n) AS total FROM latest GROUP BY plan;
YAML
edit 1
settles_as Completed dev-1
await "the view is refreshed incrementally" pipelineupdate/steady-1 'any(.status.flows[]; .technique == "Incremental")'
steady_driver=$(driver_of steady) dev_driver=$(driver_of dev) operator_pod=$(leader)

start=$(date +%s)
for ((n = 1; n <= updates; n++)); do
  edit $((n + 1))
  settles_as Completed "dev-$((n + 1))" >/dev/null
  part=$(((n * 10 + updates - 1) / updates))
  figure "development: median update in ms" "$(get "pipelineupdate/dev-$((n + 1))" \
    '.status | [.startTime, .completionTime] | map((.[:19] + "Z" | fromdate) + ("0" + .[19:-1] | tonumber)) | (.[1] - .[0]) * 1000 | round')" >>$figures
  sleep $((start + n * minutes * 60 / updates - $(date +%s))) 2>/dev/null || true
  if ((n * 10 % updates == 0)); then
    sample >>$figures
    say "$n updates"
  fi
done

toolbox touch /lake/stop
wait_until "the feed has stopped" toolbox test -s /lake/fed
total=$(toolbox cat /lake/fed)
kept=$((total < keys ? total : keys))
has_all() { [[ $(sql 'SELECT sum(members), sum(total) FROM per_plan') == "[$kept,$((kept * (2 * total - kept + 1) / 2))]" ]]; }
eventually "the view holds the last change of every key" has_all
expect "every row is there once" "[$total,$total,$((99 * (updates + 1)))]" \
  "$(sql 'SELECT count(*), count(DISTINCT n), (SELECT sum(size) FROM dev.buckets) FROM raw')"
expect "nothing was started again" "1 $steady_driver $dev_driver $operator_pod 0" \
  "$(get pipelineupdate/steady-1 .status.attempt) $(driver_of steady) $(driver_of dev) $(leader) $(
    operator get pod "$(leader)" --output json | jq '.status.containerStatuses[0].restartCount')"

{
  for table in raw latest per_plan; do most_files "$table" "/lake/tables/main/default/$table"; done
  most_files "event log" "/lake/pipelines/$namespace/steady/events"
  sql "SELECT substring_index(origin.dataset_name, '.', -1) || ': median batch in ms', ceil((unix_timestamp(timestamp) - $start) / $tenth),
      bigint(median(details:flow_progress.metrics.duration_ms::long)) AS ms
    FROM event_log('$namespace/steady') GROUP BY ALL HAVING ms IS NOT NULL" | jq -r @tsv
} >>$figures

say "$minutes minutes, $updates updates, $total rows. For each tenth of the time:"
jq -nRr '[inputs | split("\t") | {name: .[0], part: (.[1] | tonumber), value: (.[2] | tonumber)} | select(.part >= 1 and .part <= 10)]
  | group_by(.name)[] | "| \(.[0].name) | \(group_by(.part) | map(map(.value) | sort | .[length / 2 | floor]) | join(" | ")) |"' $figures
