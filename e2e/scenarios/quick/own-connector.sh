# shellcheck shell=bash
# The example of a connector, as its own jar in compute.jars, reads a feed. A second update takes only what is new.
source e2e/scenario.sh

# The feed has as many rows as its file says.
# shellcheck disable=SC2016
feed='#!/bin/sh
last=$(cat /tmp/last)
after=$(echo "$QUERY_STRING" | sed -n "s/.*after=//p")
rows=$(seq $((${after:-0} + 1)) "$last" | sed "s/.*/[\"&\"]/" | paste -sd,)
printf "Content-Type: application/json\n\n{\"fields\": [\"id\"], \"rows\": [%s], \"next\": \"%s\"}" "$rows" "$last"'
# shellcheck disable=SC2016
start_pod feed "$(image servers)" '.spec.containers[0].readinessProbe = {tcpSocket: {port: 8080}, periodSeconds: 1}' \
  sh -c 'mkdir -p /tmp/www/cgi-bin && echo 3 >/tmp/last && printf "%s" "$0" >/tmp/www/cgi-bin/feed && chmod +x /tmp/www/cgi-bin/feed &&
    exec busybox httpd -f -p 8080 -h /tmp/www' "$feed"
kubectl expose pod feed --port 8080 >/dev/null

start_toolbox lake
kubectl exec -i toolbox -- sh -c 'mkdir /lake/jars && cat >/lake/jars/feed-connector.jar' <examples/connector/target/feed-connector.jar
kubectl create --dry-run=client --output json -f examples/connector/pipeline.yaml |
  jq 'if .kind == "Pipeline" then .spec.compute.driver.cpu = "100m"
    | .spec.env = [{name: "MILLRACE_JAVA_OPTS", value: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}] else . end' | apply
settles_as Completed news-1

kubectl exec feed -- sh -c 'echo 5 >/tmp/last'
apply <<YAML
apiVersion: millrace.dev/v1alpha1
kind: PipelineUpdate
metadata: {name: again}
spec: {pipelineRef: {name: news}}
YAML
settles_as Completed again
expect "the second update took only the new rows" 2 "$(get pipelineupdate/again '.status.flows[0].outputRows')"
expect "the table has each row once" '[5,15]' "$(sql 'SELECT count(*), sum(int(id)) FROM articles')"
