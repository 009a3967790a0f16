{{- /* The chart grants this, not the operator: applying a Pipeline must never bring a new right into a namespace. */}}
{{- range $namespace := .Values.watchNamespaces | default .Values.pipelineNamespaces }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: millrace-driver
  namespace: {{ quote $namespace }}
  labels: {{- include "millrace.labels" $ | nindent 4 }}
---
# What Spark needs to start and remove executors. RBAC cannot say whose, so the admission policy does.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: millrace-driver
  namespace: {{ quote $namespace }}
  labels: {{- include "millrace.labels" $ | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete, deletecollection]
  # No such resource is served. It tells the admission policy which accounts have this Role.
  - apiGroups: [millrace.dev]
    resources: [executors]
    verbs: [manage]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: millrace-driver
  namespace: {{ quote $namespace }}
  labels: {{- include "millrace.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: millrace-driver}
subjects:
  - kind: ServiceAccount
    name: millrace-driver
    namespace: {{ quote $namespace }}
{{- end }}
