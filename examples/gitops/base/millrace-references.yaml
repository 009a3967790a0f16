# Tells Kustomize which of Millrace's fields name another object, so that they follow namePrefix, nameSuffix and the
# hashes of generated names. List this file under `configurations` in a base; its overlays inherit it.
nameReference:
  - kind: Pipeline
    group: millrace.dev
    fieldSpecs:
      - {group: millrace.dev, kind: Pipeline, path: spec/after/name}
      - {group: millrace.dev, kind: Flow, path: spec/pipelineRef/name}
      - {group: millrace.dev, kind: Expectation, path: spec/pipelineRef/name}
      - {group: millrace.dev, kind: PipelineUpdate, path: spec/pipelineRef/name}
  - kind: Flow
    group: millrace.dev
    fieldSpecs:
      - {group: millrace.dev, kind: Pipeline, path: spec/requires/flows}
  - kind: Expectation
    group: millrace.dev
    fieldSpecs:
      - {group: millrace.dev, kind: Pipeline, path: spec/requires/expectations}
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - {group: millrace.dev, kind: Pipeline, path: spec/sources/configMap/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/env/valueFrom/configMapKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/envFrom/configMapRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/volumes/configMap/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/volumes/projected/sources/configMap/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/containers/env/valueFrom/configMapKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/containers/envFrom/configMapRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/initContainers/env/valueFrom/configMapKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/initContainers/envFrom/configMapRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/volumes/configMap/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/volumes/projected/sources/configMap/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/containers/env/valueFrom/configMapKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/containers/envFrom/configMapRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/initContainers/env/valueFrom/configMapKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/initContainers/envFrom/configMapRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/volumes/configMap/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/volumes/projected/sources/configMap/name}
  - kind: Secret
    version: v1
    fieldSpecs:
      - {group: millrace.dev, kind: Pipeline, path: spec/sources/git/secretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/secretScopes/secretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/notifications/secretRef/name}
      - {group: millrace.dev, kind: Flow, path: spec/push/tokenSecretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/env/valueFrom/secretKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/envFrom/secretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/volumes/secret/secretName}
      - {group: millrace.dev, kind: Pipeline, path: spec/volumes/projected/sources/secret/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/volumes/csi/nodePublishSecretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/containers/env/valueFrom/secretKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/containers/envFrom/secretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/initContainers/env/valueFrom/secretKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/initContainers/envFrom/secretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/volumes/secret/secretName}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/volumes/projected/sources/secret/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/volumes/csi/nodePublishSecretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/imagePullSecrets/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/containers/env/valueFrom/secretKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/containers/envFrom/secretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/initContainers/env/valueFrom/secretKeyRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/initContainers/envFrom/secretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/volumes/secret/secretName}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/volumes/projected/sources/secret/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/volumes/csi/nodePublishSecretRef/name}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/imagePullSecrets/name}
  - kind: PersistentVolumeClaim
    version: v1
    fieldSpecs:
      - {group: millrace.dev, kind: Pipeline, path: spec/storage/claimName}
      - {group: millrace.dev, kind: Pipeline, path: spec/volumes/persistentVolumeClaim/claimName}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/volumes/persistentVolumeClaim/claimName}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/volumes/persistentVolumeClaim/claimName}
  - kind: ServiceAccount
    version: v1
    fieldSpecs:
      - {group: millrace.dev, kind: Pipeline, path: spec/serviceAccountName}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/serviceAccountName}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/serviceAccountName}
  - kind: PriorityClass
    group: scheduling.k8s.io
    fieldSpecs:
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/podTemplate/spec/priorityClassName}
      - {group: millrace.dev, kind: Pipeline, path: spec/compute/executors/podTemplate/spec/priorityClassName}
images:
  - {group: millrace.dev, kind: Pipeline, path: spec/compute/image}
