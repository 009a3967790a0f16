apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata: {name: shop}
spec:
  storage: {claimName: lake}
---
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata: {name: clicks}
spec:
  pipelineRef: {name: shop}
  target: {name: clicks, type: StreamingTable, schema: page STRING}
  push: {tokenSecretRef: {name: clicks}}
