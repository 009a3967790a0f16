apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata:
  name: orders
spec:
  storage: {claimName: lake, subPath: orders}
  mode: Continuous
  configuration: {brokers: "kafka:9093", user: reader}
  secretScopes: [{name: kafka}]
  sources:
    - configMap: {name: orders-code}
