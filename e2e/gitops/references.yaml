# Every field that names another object. Each name is "target-" and the kind that it must follow.
apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata: {name: target-pipeline}
spec:
  storage: {claimName: target-claim}
  sources:
    - configMap: {name: target-configmap}
    - git: {url: "https://git.example.com/shop", secretRef: {name: target-secret}}
  requires: {flows: [target-flow], expectations: [target-expectation]}
  after: [{name: target-pipeline}]
  notifications: [{type: Slack, secretRef: {name: target-secret}}]
  secretScopes: [{name: scope, secretRef: {name: target-secret}}]
  serviceAccountName: target-account
  env: &env
    - {name: A, valueFrom: {configMapKeyRef: {name: target-configmap, key: a}}}
    - {name: B, valueFrom: {secretKeyRef: {name: target-secret, key: a}}}
  envFrom: &envFrom
    - configMapRef: {name: target-configmap}
    - secretRef: {name: target-secret}
  volumes: &volumes
    - {name: a, configMap: {name: target-configmap}}
    - {name: b, secret: {secretName: target-secret}}
    - {name: c, persistentVolumeClaim: {claimName: target-claim}}
    - {name: d, projected: {sources: [{configMap: {name: target-configmap}}, {secret: {name: target-secret}}]}}
    - {name: e, csi: {driver: d, nodePublishSecretRef: {name: target-secret}}}
  compute:
    image: target-image
    podTemplate: &template
      spec:
        serviceAccountName: target-account
        priorityClassName: target-priority
        imagePullSecrets: [{name: target-secret}]
        containers: [{name: spark, env: *env, envFrom: *envFrom}]
        initContainers: [{name: first, env: *env, envFrom: *envFrom}]
        volumes: *volumes
    executors: {podTemplate: *template}
---
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata: {name: target-flow}
spec: {pipelineRef: {name: target-pipeline}, target: {name: t}, push: {tokenSecretRef: {name: target-secret, key: a}}}
---
apiVersion: millrace.dev/v1alpha1
kind: Expectation
metadata: {name: target-expectation}
spec: {pipelineRef: {name: target-pipeline}, datasets: [t], condition: c}
---
apiVersion: millrace.dev/v1alpha1
kind: PipelineUpdate
metadata: {name: update}
spec: {pipelineRef: {name: target-pipeline}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: target-claim}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: target-account}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: target-priority}
value: 1
