{{- define "millrace.queryLabels" -}}
app.kubernetes.io/name: millrace-query
app.kubernetes.io/component: query
{{- end }}

{{- with .Values.queryService }}
{{- if .enabled }}
{{- if eq (empty .storage.uri) (empty .storage.claimName) }}
{{- fail "queryService.storage needs exactly one of uri and claimName." }}
{{- end }}
{{- $namespace := .namespace | default $.Release.Namespace | quote }}
{{- $settings := pick . "catalog" "schema" "catalogs" "configuration" "maxRows" "timeout" "maxConcurrent" }}
{{- $settings = set $settings "storage" (.storage.uri | default "/lake") }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: millrace-query
  namespace: {{ $namespace }}
  labels: {{- include "millrace.queryLabels" $ | nindent 4 }}
  annotations: {{- toYaml .serviceAccountAnnotations | nindent 4 }}
---
# Lets it ask whose a token is and what they may read. It has no other right.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: millrace-query-{{ .namespace | default $.Release.Namespace }}
  labels: {{- include "millrace.queryLabels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects:
  - {kind: ServiceAccount, name: millrace-query, namespace: {{ $namespace }}}
---
apiVersion: v1
kind: Service
metadata:
  name: millrace-query
  namespace: {{ $namespace }}
  labels: {{- include "millrace.queryLabels" $ | nindent 4 }}
spec:
  selector: {{- include "millrace.queryLabels" $ | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: millrace-query
  namespace: {{ $namespace }}
  labels: {{- include "millrace.queryLabels" $ | nindent 4 }}
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels: {{- include "millrace.queryLabels" $ | nindent 6 }}
  template:
    metadata:
      labels: {{- include "millrace.queryLabels" $ | nindent 8 }}
    spec:
      serviceAccountName: millrace-query
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        supplementalGroups: [185]
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: query
          image: "{{ $.Values.runnerImage.repository }}:{{ $.Values.runnerImage.tag | default $.Chart.AppVersion }}"
          imagePullPolicy: {{ $.Values.runnerImage.pullPolicy }}
          args: [query]
          env:
            - name: MILLRACE_QUERY
              value: {{ toJson $settings | replace "$" "$$" | quote }}
            - name: MILLRACE_ACCEPT_API_TOKENS
              value: {{ $.Values.security.acceptApiTokens | quote }}
            - name: MILLRACE_MEMORY_MIB
              valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}
            {{- with .env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          envFrom: {{- toYaml .envFrom | nindent 12 }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          # It fails once a query could not be stopped.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: {{ quote .cpu }}, memory: {{ .memory }}}
            limits: {memory: {{ .memory }}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .storage.claimName }}
            - {name: lake, mountPath: /lake, readOnly: true, subPath: {{ .storage.subPath | default "" | quote }}}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- with .storage.claimName }}
        - name: lake
          persistentVolumeClaim: {claimName: {{ quote . }}}
        {{- end }}
      imagePullSecrets: {{- toYaml $.Values.imagePullSecrets | nindent 8 }}
      nodeSelector: {{- toYaml .nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .tolerations | nindent 8 }}
{{- if $.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-query
  namespace: {{ $namespace }}
  labels: {{- include "millrace.queryLabels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "millrace.queryLabels" $ | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
{{- end }}
{{- end }}
{{- end }}
