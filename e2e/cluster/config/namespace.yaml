apiVersion: v1
kind: Namespace
metadata:
  name: millrace
  labels: {pod-security.kubernetes.io/enforce: restricted}
