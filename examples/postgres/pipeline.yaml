apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata:
  name: shop
spec:
  storage: {claimName: lake, subPath: shop}
  schedule: {every: 15m}
  configuration: {url: "jdbc:postgresql://postgres/shop", user: reader}
  secretScopes: [{name: postgres}]
  requires: {flows: [customer-history, products]}
---
# Reads only the rows that have changed, and keeps each customer's history.
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata:
  name: customer-history
spec:
  pipelineRef: {name: shop}
  target: {name: customer_history, type: StreamingTable}
  jdbc:
    url: ${url}
    table: customers
    cursor: updated_at
    options: {user: "${user}", password: "{{secrets/postgres/password}}"}
  autoCdc: {keys: [id], sequenceBy: updated_at, scdType: 2}
---
# Reads the whole table, which needs no cursor and also finds the rows that were deleted.
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata:
  name: products
spec:
  pipelineRef: {name: shop}
  target: {name: products, type: StreamingTable}
  jdbc:
    url: ${url}
    table: products
    options: {user: "${user}", password: "{{secrets/postgres/password}}"}
  autoCdc: {keys: [sku], snapshots: true}
