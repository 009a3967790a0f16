apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata:
  name: payroll
spec:
  storage: {claimName: lake, subPath: payroll}
  configuration:
    north_manager: system:serviceaccount:default:north
    south_manager: system:serviceaccount:default:south
  sources:
    - path: /opt/millrace/examples/payroll
