# shellcheck shell=bash
# Executors grow to max under load, and shrink to min while the same update goes on.
source e2e/scenario.sh

start_toolbox lake
echo '{"n": 0, "millis": 0}' | land 0.json
pipeline elastic <<'YAML'
mode: Continuous
configuration:
  pipelines.trigger.interval: 1 second
  spark.sql.shuffle.partitions: "2"
  spark.sql.files.maxPartitionBytes: 1k
  spark.dynamicAllocation.schedulerBacklogTimeout: 5s
  spark.dynamicAllocation.executorIdleTimeout: 10s
  spark.dynamicAllocation.cachedExecutorIdleTimeout: 10s
  spark.dynamicAllocation.shuffleTracking.timeout: 10s
compute: {executors: {min: 1, max: 3, cpu: 100m, memory: 1200Mi}}
sources:
  - sql: |
      CREATE OR REFRESH STREAMING TABLE numbers AS
      SELECT n, java_method('java.lang.Thread', 'sleep', bigint(millis)) AS slept
      FROM STREAM read_files('/lake/landing', format => 'json');
YAML
await "the stream runs" pipelineupdate/elastic-1 '.status.outputRows == 1'
eventually "on one executor" runs executor 1

# Some sixty tasks, of about two seconds each.
seq 2000 | sed 's/.*/{"n": &, "millis": 50}/' | land 1.json
eventually "the load brings three executors" runs executor 3
await "the rows are written" pipelineupdate/elastic-1 '.status.outputRows == 2001'
eventually "one executor remains" runs executor 1
expect "the update has run throughout" '["Running",1]' "$(get pipelineupdate/elastic-1 '.status | [.state, .attempt]')"
