# shellcheck shell=bash
# SQL and Python in one pipeline: UDFs run on executor pods, a reused driver sees an edited module, and a secret stays one.
source e2e/scenario.sh

secret=hidden-$RANDOM-$RANDOM
kubectl create secret generic shop-keys --from-literal "salt=$secret" >/dev/null
start_toolbox lake
seq 100 | sed 's/.*/{"n": &}/' | land 1.json

cat >"$scratch/numbers.sql" <<'SQL'
CREATE OR REFRESH STREAMING TABLE numbers AS SELECT n FROM STREAM read_files('/lake/landing', format => 'json');
CREATE OR REFRESH MATERIALIZED VIEW total AS
SELECT sum(scaled) AS scaled, every(pod LIKE '%-exec-%') AS on_executors, max(salt) AS salt FROM scaled;
SQL
cat >"$scratch/scaled.py" <<'PYTHON'
import socket

import dlt
import factors
from pyspark.sql import functions as F

salt = dbutils.secrets.get("shop", "salt")
print("the salt is", salt)

@dlt.table
@dlt.expect_or_drop("small", "n <= 10")
def scaled():
    return dlt.read("numbers").withColumns({
        "scaled": F.pandas_udf(factors.scale, "long")("n"),
        "pod": F.udf(lambda n: socket.gethostname())("n"),
        "salt": F.lit(len(salt)),
    })
PYTHON
code() {
  printf 'def scale(n):\n    return n * %d\n' "$1" >"$scratch/factors.py"
  kubectl create configmap code --from-file "$scratch/numbers.sql,$scratch/scaled.py,$scratch/factors.py" \
    --dry-run=client --output json | apply
}

code 2
pipeline mixed <<'YAML'
development: true
sources: [{configMap: {name: code}}]
secretScopes: [{name: shop, secretRef: {name: shop-keys}}]
compute: {executors: {min: 1, max: 1, cpu: 100m, memory: 1500Mi}}
YAML
settles_as Completed mixed-1
driver=$(running driver)
expect "both UDFs ran on the executor" "[110,true,${#secret}]" "$(sql 'SELECT * FROM total')"
expect_match "the log masks the secret" 'the salt is \[REDACTED\]' "$(kubectl logs "$driver")"
expect "it is nowhere else" 0 "$({ kubectl logs "$driver" && kubectl get millrace,pods,events --output yaml; } | grep -c "$secret")"

code 3
settles_as Completed mixed-2
expect "the driver was reused" "$driver" "$(get pipelineupdate/mixed-2 .status.driverPod)"
expect "the executor took the edited module" "[165,true,${#secret}]" "$(sql 'SELECT * FROM total')"

echo '# An edit that leaves the module as it was.' >>"$scratch/scaled.py"
code 3
settles_as Completed mixed-3
