# shellcheck shell=bash
# A connector that the image lacks, Apache Iceberg's, is added with compute.jars and streams on an executor pod.
source e2e/scenario.sh

mvn -B -ntp -q -Pfull -pl tests dependency:copy@connector
start_toolbox lake
kubectl exec -i toolbox -- sh -c 'mkdir /lake/jars && cat >/lake/jars/iceberg.jar' <tests/target/connectors/iceberg-*.jar
seq 1000 | sed 's/.*/{"n": &}/' | land 1.json
kubectl create configmap code --from-file tests/src/test/resources/iceberg.py >/dev/null

for step in write read; do
  pipeline $step <<YAML
configuration:
  step: $step
  landing: /lake/landing
  spark.sql.catalog.ice: org.apache.iceberg.spark.SparkCatalog
  spark.sql.catalog.ice.type: hadoop
  spark.sql.catalog.ice.warehouse: /lake/ice
compute:
  jars: [/lake/jars/*.jar]
  executors: {min: 1, max: 1, cpu: 100m}
sources: [{configMap: {name: code}}]
YAML
  eventually "an executor runs" runs executor 1
  settles_as Completed $step-1
  await "the executor is gone" "$(pods executor)" '.items == []'
done
expect "the rows went through Iceberg" '[1000,500500]' "$(sql 'SELECT count(*), sum(n) FROM numbers')"
