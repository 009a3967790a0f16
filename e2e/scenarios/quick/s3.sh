# shellcheck shell=bash
# Storage on a real S3 server, written by a driver and an executor with credentials from a Secret.
source e2e/scenario.sh

secret=$(head -c 15 /dev/urandom | base32)
kubectl create secret generic s3 --from-literal AWS_ACCESS_KEY_ID=millrace --from-literal "AWS_SECRET_ACCESS_KEY=$secret" \
  --from-literal AWS_ENDPOINT_URL=http://s3:8333 --from-literal AWS_REGION=us-east-1 \
  --from-literal AWS_EC2_METADATA_DISABLED=true >/dev/null
from_secret='.spec.containers[0].envFrom = [{secretRef: {name: "s3"}}]'

# SeaweedFS takes its one identity from the same two variables.
start_pod s3 "$(image servers)" "$from_secret | .spec.containers[0].readinessProbe = {tcpSocket: {port: 8333}, periodSeconds: 1}" \
  weed server -dir=/tmp -ip=127.0.0.1 -s3 -s3.ip.bind=0.0.0.0 -master.volumeSizeLimitMB=64 -volume.max=32
kubectl expose pod s3 --port 8333 >/dev/null
kubectl exec -i s3 -- weed shell -master=127.0.0.1:9333 <<<'s3.bucket.create -name lake' >/dev/null 2>&1

forward s3 8333
s3() { curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code}' "${@:2}" "$address/lake/$1"; }
signed=(--aws-sigv4 aws:amz:us-east-1:s3 --user "millrace:$secret" -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD')
seq 1000 | sed 's/.*/{"n": &}/' >"$scratch/1.json"
expect "the server wants credentials" 403 "$(s3 landing/1.json --upload-file "$scratch/1.json")"
expect "a file lands in the bucket" 200 "$(s3 landing/1.json --upload-file "$scratch/1.json" "${signed[@]}")"

storage=s3a://lake/prod
pipeline bucket <<YAML
storage: {uri: "$storage"}
envFrom: [{secretRef: {name: s3}}]
compute: {executors: {min: 1, max: 1, cpu: 100m}}
sources:
  - sql: |
      CREATE OR REFRESH STREAMING TABLE numbers AS
      SELECT n, java_method('java.lang.System', 'getenv', 'HOSTNAME') AS pod
      FROM STREAM read_files('s3a://lake/landing', format => 'json');
      CREATE OR REFRESH MATERIALIZED VIEW total REFRESH POLICY INCREMENTAL STRICT AS
      SELECT count(*) AS rows, sum(n) AS sum, every(pod LIKE '%-exec-%') AS on_executors FROM numbers;
YAML
settles_as Completed bucket-1

# update NAME: runs one, and sets $techniques to those of its flows.
update() {
  printf 'apiVersion: millrace.dev/v1alpha1\nkind: PipelineUpdate\nmetadata: {name: %s}\nspec: {pipelineRef: {name: bucket}}\n' "$1" | apply
  settles_as Completed "$1"
  techniques=$(get "pipelineupdate/$1" '[.status.flows[].technique] | sort')
}

echo '{"n": 1001}' >"$scratch/2.json"
expect "another file lands" 200 "$(s3 landing/2.json --upload-file "$scratch/2.json" "${signed[@]}")"
update more
expect "the view follows the change" '["Append","Incremental"]' "$techniques"
update idle
expect "with nothing new, nothing is done" '["NoOp","NoOp"]' "$techniques"

kubectl patch pipeline bucket --type merge --patch '{"spec": {"runOnChange": false}}' >/dev/null
kubectl create secret generic tokens --from-literal token=for-this-test >/dev/null
apply <<'YAML'
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata: {name: pushed}
spec:
  pipelineRef: {name: bucket}
  target: {name: pushed, type: StreamingTable, schema: n INT}
  push: {tokenSecretRef: {name: tokens}, cpu: 100m}
YAML
await "a push endpoint is ready" flow/pushed '.status.endpoint.readyReplicas == 1'
forward "$(running push)" 8080
expect "it stores rows in the bucket" '{"rows":1000}' "$(curl --silent --noproxy '*' "$address/v1/tables/pushed/insert" \
  --data-binary "@$scratch/1.json" -H 'Authorization: Bearer for-this-test')"
update pushed

start_pod toolbox "$(image runner)" "$from_secret" sleep infinity
expect "another process reads the result" '[1001,501501,true,500500]' "$(sql 'SELECT *, (SELECT sum(n) FROM pushed) FROM total')"

log=$(kubectl exec s3 -- bash -c "echo 'fs.tree /buckets/lake/prod/pipelines/$namespace/bucket/logs' | weed shell -master=127.0.0.1:9333 2>/dev/null")
expect_match "the log is in the bucket" '00001.log' "$log"
expect "the secret is in no resource, Event or pod" 0 \
  "$(kubectl get millrace,events,pods,configmaps --output yaml | grep -c "$secret" || true)"
