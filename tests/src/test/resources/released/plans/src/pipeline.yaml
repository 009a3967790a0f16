apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata: {name: shop}
spec:
  storage: {claimName: lake}
  sources:
    - sql: |
        CREATE STREAMING TABLE raw AS SELECT id, plan, seq FROM STREAM read_files('viewfs://shop/landing', format => 'json');
        CREATE STREAMING TABLE plans;
        CREATE FLOW apply AS AUTO CDC INTO plans FROM STREAM raw KEYS (id) SEQUENCE BY seq STORED AS SCD TYPE 2;
        CREATE STREAMING TABLE total AS SELECT count(*) AS n FROM STREAM raw;
        CREATE MATERIALIZED VIEW per_plan REFRESH POLICY INCREMENTAL AS SELECT plan, count(*) AS n FROM raw GROUP BY plan;
---
apiVersion: millrace.dev/v1alpha1
kind: Expectation
metadata: {name: positive}
spec: {pipelineRef: {name: shop}, datasets: [raw], condition: id > 0, action: Quarantine}
