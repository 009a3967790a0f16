apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata:
  name: web
spec:
  storage: {claimName: lake, subPath: web}
  mode: Continuous
  requires: {flows: [clicks], expectations: [own-page]}
  sources:
    - sql: |
        CREATE OR REFRESH MATERIALIZED VIEW page_views
        TBLPROPERTIES (pipelines.trigger.interval = '10 seconds')
        AS SELECT page, count(*) AS views FROM clicks GROUP BY page;
---
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata:
  name: clicks
spec:
  pipelineRef: {name: web}
  target:
    name: clicks
    type: StreamingTable
    schema: >-
      visitor STRING NOT NULL, page STRING, clicked_at TIMESTAMP NOT NULL, details MAP<STRING, STRING>,
      day DATE GENERATED ALWAYS AS (CAST(clicked_at AS DATE))
  push:
    tokenSecretRef: {name: clicks}
    replicas: 2
---
apiVersion: millrace.dev/v1alpha1
kind: Expectation
metadata:
  name: own-page
spec:
  pipelineRef: {name: web}
  datasets: [clicks]
  condition: startswith(page, '/')
  action: Quarantine
