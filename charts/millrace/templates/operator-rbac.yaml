apiVersion: v1
kind: ServiceAccount
metadata:
  name: millrace
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "millrace.labels" . | nindent 4 }}
---
# The leader's lease, and the key that drivers' tokens are derived from.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: millrace
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "millrace.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [millrace]
    verbs: [get, update, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [millrace-token-key]
    verbs: [get]
  {{- if .Values.watchNamespaces }}
  # Rules for the Pipelines of many namespaces.
  - apiGroups: [millrace.dev]
    resources: [expectations]
    verbs: [get, list, watch]
  - apiGroups: [millrace.dev]
    resources: [expectations/status]
    verbs: [patch]
  {{- end }}
  {{- if and .Values.notifications.allowedHosts .Values.notifications.smtpSecretName }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ quote .Values.notifications.smtpSecretName }}]
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: millrace
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "millrace.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: millrace}
subjects: {{- include "millrace.subject" . | nindent 2 }}
{{- /* One Role in each watched namespace, or one ClusterRole, which the empty name stands for. */}}
{{- range $namespace := .Values.watchNamespaces | default (list "") }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ include "millrace.qualifiedName" $ }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "millrace.labels" $ | nindent 4 }}
rules: {{- include "millrace.rules" $ | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ include "millrace.qualifiedName" $ }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "millrace.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "millrace.qualifiedName" $ }}
subjects: {{- include "millrace.subject" $ | nindent 2 }}
{{- end }}
