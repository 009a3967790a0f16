apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata: {name: shop}
spec:
  storage: {claimName: lake}
  configuration: {from: "2026-01-03", to: "2026-01-03"}
  sources:
    - path: tables.sql
    - path: tables.py
