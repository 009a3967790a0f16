apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata: {name: shop}
spec:
  storage: {claimName: lake}
  sources:
    - sql: |
        CREATE STREAMING TABLE records AS SELECT CAST(value AS STRING) AS value
        FROM STREAM read_kafka(bootstrapServers => '${brokers}', subscribe => 'all', startingOffsets => 'earliest');
        CREATE STREAMING TABLE recent AS SELECT CAST(value AS STRING) AS value
        FROM STREAM read_kafka(bootstrapServers => '${brokers}', subscribe => 'recent');
---
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata: {name: appended}
spec:
  pipelineRef: {name: shop}
  target: {name: appended, type: StreamingTable}
  jdbc: {url: "jdbc:postgresql:postgres", table: customers, cursor: version, lookback: "1", options: {PGHOST: 127.0.0.1, PGPORT: "${port}", user: loader, password: "{{secrets/postgres/password}}"}}
---
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata: {name: history}
spec:
  pipelineRef: {name: shop}
  target: {name: history, type: StreamingTable}
  jdbc: {url: "jdbc:postgresql:postgres", table: customers, cursor: version, options: {PGHOST: 127.0.0.1, PGPORT: "${port}", user: loader, password: "{{secrets/postgres/password}}"}}
  autoCdc: {keys: [id], sequenceBy: version, scdType: 2}
---
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata: {name: copied}
spec:
  pipelineRef: {name: shop}
  target: {name: copied, type: StreamingTable}
  jdbc: {url: "jdbc:postgresql:postgres", table: customers, options: {PGHOST: 127.0.0.1, PGPORT: "${port}", user: loader, password: "{{secrets/postgres/password}}"}}
  once: true
