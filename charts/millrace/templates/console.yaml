{{- if .Values.console.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: millrace-console
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "millrace.labels" . | nindent 4 }}
spec:
  selector: {{- include "millrace.selector" . | nindent 4 }}
  ports:
    - {name: console, port: 8090, targetPort: console}
---
# Lets the operator ask whose a token is and what they may see. These two have no namespace, so no Role can grant them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "millrace.qualifiedName" . }}.console
  labels: {{- include "millrace.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects: {{- include "millrace.subject" . | nindent 2 }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-console
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "millrace.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "millrace.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8090}]
{{- end }}
{{- end }}
