# The operator. An empty tag means the chart's appVersion.
image:
  repository: millrace/operator
  tag: ""
  pullPolicy: IfNotPresent

# Drivers and executors, unless a Pipeline sets compute.image.
runnerImage:
  repository: millrace/runner
  tag: ""
  pullPolicy: IfNotPresent

# One replica leads, and the others stand by.
replicas: 1

# The namespaces whose Pipelines are run. Empty means all. With a list, the operator has no cluster-wide right.
watchNamespaces: []

# Namespaces to prepare for pipelines, used when watchNamespaces is empty. Each must exist. It gets a NetworkPolicy
# and the service account millrace-driver, which may start executors.
pipelineNamespaces: [default]

# How many Pipelines may update at once. 0 means no limit. A continuous update holds its place while it runs.
maxConcurrentUpdates:
  total: 0
  perNamespace: 0

# The wait before a failed update is retried. It doubles from initial to max.
retryBackoff:
  initial: 5s
  max: 5m

networkPolicy:
  enabled: true

# These apply to the operator's own pods.
resources:
  requests: {cpu: 50m, memory: 256Mi}
  limits: {memory: 512Mi}
imagePullSecrets: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
