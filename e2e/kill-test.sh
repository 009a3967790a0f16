# shellcheck shell=bash
# Numbered rows flow into a continuous pipeline while the pods in $victims are killed: driver, executor or operator.
# Afterwards every row must be there once, and every count exact. SEED picks the order, the means and the delays.
source e2e/strikes.sh

rows_per_file=100

start_toolbox lake
# shellcheck disable=SC2016
toolbox bash -c 'mkdir /lake/landing
  for ((file = 0; ; file++)); do
    [[ -e /lake/stop ]] && echo $((file * $0)) >/lake/fed && exit
    seq $((file * $0 + 1)) $((file * $0 + $0)) | sed "s/.*/{\"n\": &}/" >/lake/.partial
    mv /lake/.partial /lake/landing/$file.json
    sleep 1
  done >/dev/null 2>&1 &' $rows_per_file

pipeline numbers <<'YAML'
mode: Continuous
configuration: {pipelines.trigger.interval: 1 second}
compute:
  executors: {min: 1, max: 1, cpu: 100m}
  podTemplate: {spec: {shareProcessNamespace: true}}
sources:
  - sql: |
      CREATE OR REFRESH STREAMING TABLE raw AS SELECT n FROM STREAM read_files('/lake/landing', format => 'json');
      CREATE OR REFRESH STREAMING TABLE clean (
        CONSTRAINT dropped EXPECT (n % 10 != 3) ON VIOLATION DROP ROW,
        CONSTRAINT quarantined EXPECT (n % 10 != 7) ON VIOLATION QUARANTINE ROW,
        CONSTRAINT warned EXPECT (n % 4 != 0)
      ) AS SELECT n FROM STREAM(raw);
YAML

raw=0 clean=0
for ((n = 0; n < ${#victims[@]}; n++)); do
  pick=$((n + RANDOM % (${#victims[@]} - n)))
  victim=${victims[pick]} how=${means[RANDOM % ${#means[@]}]} delay=$((RANDOM % 3)).$((RANDOM % 10))
  victims[pick]=${victims[n]}
  # Driver and executor are struck at work, not while they start. The operator is struck whenever it is there.
  [[ $victim != executor ]] || wait_until "the first table grows" commits_past raw "$raw"
  [[ $victim != driver ]] || wait_until "the second table grows" commits_past clean "$clean"
  wait_until "there is a running $victim" pod_of "$victim"
  driver=$(running driver)
  sleep $delay
  wait_until "the $victim is struck" strike "$victim" "$how"
  [[ $victim != driver ]] || wait_until "the driver is gone" has_stopped "$driver"
  [[ $victim == operator ]] || raw=$(commits raw) clean=$(commits clean)
  say "kill $((n + 1)): the $victim by $how; the tables have $raw and $clean commits"
done

toolbox touch /lake/stop
wait_until "the feed has stopped" toolbox test -s /lake/fed
total=$(toolbox cat /lake/fed)
tenth=$((total / 10))
await "all $total rows have been judged" pipelineupdate/numbers-1 \
  "any(.status.flows[]; (.name | endswith(\"clean\")) and .outputRows + .droppedRows + .quarantinedRows >= $total)"
kubectl patch pipeline numbers --type merge --patch '{"spec": {"suspend": true}}' >/dev/null
settles_as Canceled numbers-1

flow() { get pipelineupdate/numbers-1 ".status.flows[] | select(.name | endswith(\"$1\")) | $2"; }
expect "raw's count is exact" "$total" "$(flow raw .outputRows)"
expect "clean's counts are exact" "[$((8 * tenth)),$tenth,$tenth]" "$(flow clean '[.outputRows, .droppedRows, .quarantinedRows]')"
expect "each rule's counts are exact" "[[$((9 * tenth)),$tenth],[$((9 * tenth)),$tenth],[$((total * 3 / 4)),$((total / 4))]]" \
  "$(flow clean '.expectations | sort_by(.name) | map([.passed, .failed])')"

# For each table: its rows, and how many different numbers it holds of those that belong there.
tally() { echo "SELECT '$1' AS name, count(*), count(DISTINCT n) FILTER (WHERE n BETWEEN 1 AND $total AND $2) FROM $1"; }
answers=$(sql "SELECT sum(details:flow_progress.metrics.num_output_rows::long)
  FROM event_log(TABLE(raw)) WHERE origin.flow_name = 'main.default.raw';
  $(tally raw true) UNION ALL $(tally clean 'n % 10 NOT IN (3, 7)') UNION ALL $(tally clean_quarantine 'n % 10 = 7') ORDER BY name")
expect "the event log counts each row once" "[$total]" "$(head -1 <<<"$answers")"
expect "every row is in its table once" \
  "[\"clean\",$((8 * tenth)),$((8 * tenth))] [\"clean_quarantine\",$tenth,$tenth] [\"raw\",$total,$total]" \
  "$(tail -n +2 <<<"$answers" | paste -sd ' ')"
say "seed $seed: ${#victims[@]} kills, $(get pipelineupdate/numbers-1 .status.attempt) attempts, $total rows"
