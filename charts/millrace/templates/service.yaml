apiVersion: v1
kind: Service
metadata:
  name: millrace
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "millrace.labels" . | nindent 4 }}
spec:
  selector: {{- include "millrace.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
