---
Pipeline:
  properties:
    adopt:
      items:
        properties:
          after:
            maxLength: 64
            minLength: 1
            type: "string"
          path:
            maxLength: 1024
            minLength: 1
            type: "string"
          previousOwner:
            maxLength: 317
            pattern: "^[^/]+/[^/]+$"
            type: "string"
          table:
            maxLength: 1024
            minLength: 1
            type: "string"
        required:
        - "table"
        type: "object"
        x-kubernetes-validations:
        - message: "set only one of path and previousOwner"
          rule: "!has(self.path) || !has(self.previousOwner)"
      maxItems: 2000
      type: "array"
    after:
      items:
        properties:
          name:
            maxLength: 253
            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
            type: "string"
        required:
        - "name"
        type: "object"
      maxItems: 64
      type: "array"
    catalog:
      default: "main"
      maxLength: 255
      minLength: 1
      type: "string"
    catalogs:
      items:
        properties:
          hive:
            properties:
              url:
                maxLength: 1024
                pattern: "^thrift://[^/@,]+:[0-9]{1,5}/?$"
                type: "string"
            required:
            - "url"
            type: "object"
          name:
            maxLength: 255
            minLength: 1
            type: "string"
          readOnly:
            type: "boolean"
          unity:
            properties:
              catalog:
                maxLength: 255
                minLength: 1
                type: "string"
              tokenVariable:
                maxLength: 255
                pattern: "^[A-Za-z_][A-Za-z0-9_]*$"
                type: "string"
              url:
                maxLength: 1024
                pattern: "^https?://[^@?#]+$"
                type: "string"
            required:
            - "url"
            type: "object"
          uri:
            maxLength: 1024
            minLength: 1
            type: "string"
        required:
        - "name"
        type: "object"
        x-kubernetes-validations:
        - message: "set only one of hive and unity"
          rule: "!has(self.hive) || !has(self.unity)"
        - message: "set uri, the root for the tables' files; only a readOnly catalog\
            \ with hive or unity needs none"
          rule: "has(self.uri) || ((has(self.hive) || has(self.unity)) && has(self.readOnly)\
            \ && self.readOnly)"
      maxItems: 64
      type: "array"
    compute:
      properties:
        driver:
          properties:
            cpu:
              anyOf:
              - type: "integer"
              - type: "string"
              default: "1"
              pattern: "^([0-9]{1,4}(\\.[0-9]{1,3})?|[0-9]{1,7}m)$"
              x-kubernetes-int-or-string: true
            memory:
              default: "2Gi"
              pattern: "^[0-9]{1,7}(\\.[0-9]{1,3})?(Mi|Gi|Ti|M|G|T)$"
              type: "string"
          type: "object"
        executors:
          properties:
            cpu:
              anyOf:
              - type: "integer"
              - type: "string"
              default: "1"
              pattern: "^([0-9]{1,4}(\\.[0-9]{1,3})?|[0-9]{1,7}m)$"
              x-kubernetes-int-or-string: true
            max:
              maximum: 10000.0
              minimum: 1.0
              type: "integer"
            memory:
              default: "2Gi"
              pattern: "^[0-9]{1,7}(\\.[0-9]{1,3})?(Mi|Gi|Ti|M|G|T)$"
              type: "string"
            min:
              default: 1
              maximum: 10000.0
              minimum: 0.0
              type: "integer"
            podTemplate:
              type: "object"
              x-kubernetes-preserve-unknown-fields: true
          type: "object"
          x-kubernetes-validations:
          - message: "min must not exceed max"
            rule: "!has(self.max) || self.min <= self.max"
        idleTimeout:
          default: "2h"
          pattern: "^([1-9][0-9]{0,3}[smhdw]){1,4}$"
          type: "string"
        image:
          maxLength: 1024
          pattern: "^\\S*$"
          type: "string"
        jars:
          items:
            type: "string"
          maxItems: 100
          type: "array"
        podTemplate:
          type: "object"
          x-kubernetes-preserve-unknown-fields: true
        sparkUI:
          type: "boolean"
        startTimeout:
          default: "10m"
          pattern: "^([1-9][0-9]{0,3}[smhdw]){1,4}$"
          type: "string"
      type: "object"
    configuration:
      additionalProperties:
        type: "string"
      type: "object"
    deletionPolicy:
      default: "Retain"
      enum:
      - "Delete"
      - "Retain"
      type: "string"
    development:
      type: "boolean"
    env:
      items:
        type: "object"
        x-kubernetes-preserve-unknown-fields: true
      type: "array"
    envFrom:
      items:
        type: "object"
        x-kubernetes-preserve-unknown-fields: true
      type: "array"
    historyLimit:
      default: 20
      maximum: 1000.0
      minimum: 1.0
      type: "integer"
    mode:
      default: "Triggered"
      enum:
      - "Continuous"
      - "Triggered"
      type: "string"
    notifications:
      items:
        properties:
          events:
            default:
            - "UpdateFailed"
            - "AttemptFailed"
            - "FlowFailed"
            items:
              enum:
              - "AttemptFailed"
              - "FlowFailed"
              - "UpdateFailed"
              - "UpdateSucceeded"
              type: "string"
            maxItems: 16
            minItems: 1
            type: "array"
          secretRef:
            properties:
              name:
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
            required:
            - "name"
            type: "object"
          type:
            enum:
            - "Email"
            - "Slack"
            - "Teams"
            - "Webhook"
            type: "string"
        required:
        - "secretRef"
        - "type"
        type: "object"
      maxItems: 16
      type: "array"
    onIncompatibleChange:
      default: "Fail"
      enum:
      - "Fail"
      - "FullRefresh"
      type: "string"
    pathMappings:
      additionalProperties:
        type: "string"
      type: "object"
    removedDatasets:
      default: "Retain"
      enum:
      - "Drop"
      - "Retain"
      type: "string"
    requires:
      properties:
        expectations:
          items:
            type: "string"
          type: "array"
        flows:
          items:
            type: "string"
          type: "array"
      type: "object"
    retries:
      properties:
        flow:
          default: 2
          maximum: 100.0
          minimum: 0.0
          type: "integer"
        update:
          default: 5
          maximum: 100.0
          minimum: 0.0
          type: "integer"
      type: "object"
    runOnChange:
      default: true
      type: "boolean"
    schedule:
      properties:
        cron:
          maxLength: 255
          pattern: "^\\s*[-0-9A-Za-z*?/,#]+(\\s+[-0-9A-Za-z*?/,#]+){4,6}\\s*$"
          type: "string"
        every:
          pattern: "^([1-9][0-9]{0,3}[smhdw]){1,4}$"
          type: "string"
        timeZone:
          maxLength: 64
          minLength: 1
          type: "string"
          x-kubernetes-validations:
          - message: "must be an IANA time zone, such as Europe/Berlin"
            rule: "timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0"
      type: "object"
      x-kubernetes-validations:
      - message: "set exactly one of cron and every"
        rule: "has(self.cron) != has(self.every)"
      - message: "timeZone needs cron"
        rule: "!has(self.timeZone) || has(self.cron)"
    schema:
      default: "default"
      maxLength: 255
      minLength: 1
      type: "string"
    secretScopes:
      items:
        properties:
          name:
            maxLength: 128
            pattern: "^[A-Za-z0-9_@-][A-Za-z0-9_@.-]*$"
            type: "string"
          secretRef:
            properties:
              name:
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
            required:
            - "name"
            type: "object"
        required:
        - "name"
        type: "object"
      maxItems: 64
      type: "array"
    serviceAccountName:
      maxLength: 253
      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
      type: "string"
    sources:
      items:
        properties:
          configMap:
            properties:
              name:
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
            required:
            - "name"
            type: "object"
          git:
            properties:
              interval:
                default: "5m"
                pattern: "^([1-9][0-9]{0,3}[smhdw]){1,4}$"
                type: "string"
              path:
                maxLength: 1024
                type: "string"
              revision:
                default: "main"
                maxLength: 255
                minLength: 1
                type: "string"
              secretRef:
                properties:
                  name:
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                required:
                - "name"
                type: "object"
              url:
                maxLength: 1024
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "must begin with https://, http:// or file://; SSH is not\
                    \ supported"
                  rule: "self.matches('^(https?|file)://')"
                - message: "must not hold a password: use secretRef"
                  rule: "!self.matches('^[a-z+]+://[^/@]*:[^/@]*@')"
            required:
            - "url"
            type: "object"
          path:
            maxLength: 1024
            minLength: 1
            type: "string"
          python:
            type: "string"
          sql:
            type: "string"
        type: "object"
        x-kubernetes-validations:
        - message: "set exactly one of sql, python, configMap, git and path"
          rule: "[has(self.sql), has(self.python), has(self.configMap), has(self.git),\
            \ has(self.path)].exists_one(set, set)"
      maxItems: 100
      type: "array"
    storage:
      properties:
        claimName:
          maxLength: 253
          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
          type: "string"
        subPath:
          maxLength: 1024
          minLength: 1
          type: "string"
          x-kubernetes-validations:
          - message: "must be a relative path without .."
            rule: "!self.startsWith('/') && !('/' + self + '/').contains('/../')"
        uri:
          maxLength: 1024
          pattern: "^[a-zA-Z][a-zA-Z0-9+.-]*:/.+$"
          type: "string"
      type: "object"
      x-kubernetes-validations:
      - message: "set exactly one of uri and claimName"
        rule: "has(self.uri) != has(self.claimName)"
      - message: "subPath needs claimName"
        rule: "!has(self.subPath) || has(self.claimName)"
      - message: "storage cannot be changed"
        rule: "self == oldSelf"
    suspend:
      type: "boolean"
    timeout:
      pattern: "^([1-9][0-9]{0,3}[smhdw]){1,4}$"
      type: "string"
    volumeMounts:
      items:
        type: "object"
        x-kubernetes-preserve-unknown-fields: true
      type: "array"
    volumes:
      items:
        type: "object"
        x-kubernetes-preserve-unknown-fields: true
      type: "array"
  required:
  - "storage"
  type: "object"
  x-kubernetes-validations:
  - message: "schedule, after and timeout need mode Triggered"
    rule: "self.mode != 'Continuous' || (!has(self.schedule) && !has(self.timeout)\
      \ && (!has(self.after) || size(self.after) == 0))"
Flow:
  properties:
    autoCdc:
      properties:
        applyAsDeleteWhen:
          minLength: 1
          type: "string"
        applyAsTruncateWhen:
          minLength: 1
          type: "string"
        columns:
          items:
            type: "string"
          type: "array"
        exceptColumns:
          items:
            type: "string"
          type: "array"
        ignoreNullUpdates:
          type: "boolean"
        keys:
          items:
            type: "string"
          maxItems: 100
          minItems: 1
          type: "array"
        scdType:
          default: 1
          maximum: 2.0
          minimum: 1.0
          type: "integer"
        sequenceBy:
          minLength: 1
          type: "string"
        snapshots:
          type: "boolean"
        source:
          minLength: 1
          type: "string"
        trackHistoryColumns:
          items:
            type: "string"
          type: "array"
        trackHistoryExceptColumns:
          items:
            type: "string"
          type: "array"
      required:
      - "keys"
      type: "object"
      x-kubernetes-validations:
      - message: "sequenceBy is required, except for snapshots"
        rule: "has(self.sequenceBy) || (has(self.snapshots) && self.snapshots)"
      - message: "set only one of columns and exceptColumns"
        rule: "!has(self.columns) || !has(self.exceptColumns)"
      - message: "set only one of trackHistoryColumns and trackHistoryExceptColumns"
        rule: "!has(self.trackHistoryColumns) || !has(self.trackHistoryExceptColumns)"
      - message: "tracking history needs scdType 2"
        rule: "self.scdType == 2 || !(has(self.trackHistoryColumns) || has(self.trackHistoryExceptColumns))"
      - message: "applyAsTruncateWhen needs scdType 1"
        rule: "self.scdType == 1 || !has(self.applyAsTruncateWhen)"
    files:
      properties:
        format:
          maxLength: 64
          minLength: 1
          type: "string"
        options:
          additionalProperties:
            type: "string"
          type: "object"
        path:
          maxLength: 4096
          minLength: 1
          type: "string"
      required:
      - "path"
      type: "object"
    jdbc:
      properties:
        cursor:
          maxLength: 1024
          minLength: 1
          type: "string"
        lookback:
          anyOf:
          - type: "integer"
          - type: "string"
          pattern: "^([0-9]{1,18}|([1-9][0-9]{0,3}[smhdw]){1,4})$"
          x-kubernetes-int-or-string: true
        options:
          additionalProperties:
            type: "string"
          type: "object"
        table:
          maxLength: 65536
          minLength: 1
          type: "string"
        url:
          maxLength: 4096
          minLength: 1
          type: "string"
      required:
      - "table"
      - "url"
      type: "object"
      x-kubernetes-validations:
      - message: "lookback needs cursor"
        rule: "has(self.cursor) || !has(self.lookback)"
    name:
      maxLength: 1024
      minLength: 1
      type: "string"
    once:
      type: "boolean"
    pipelineRef:
      properties:
        name:
          maxLength: 253
          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
          type: "string"
      required:
      - "name"
      type: "object"
    push:
      properties:
        cpu:
          anyOf:
          - type: "integer"
          - type: "string"
          default: "250m"
          pattern: "^([0-9]{1,4}(\\.[0-9]{1,3})?|[0-9]{1,7}m)$"
          x-kubernetes-int-or-string: true
        memory:
          default: "512Mi"
          pattern: "^[0-9]{1,7}(\\.[0-9]{1,3})?(Mi|Gi|Ti|M|G|T)$"
          type: "string"
        replicas:
          default: 1
          maximum: 1000.0
          minimum: 0.0
          type: "integer"
        schema:
          minLength: 1
          type: "string"
        tokenSecretRef:
          properties:
            key:
              default: "token"
              maxLength: 253
              pattern: "^[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
              type: "string"
            name:
              maxLength: 253
              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
              type: "string"
          required:
          - "name"
          type: "object"
      required:
      - "tokenSecretRef"
      type: "object"
    query:
      minLength: 1
      type: "string"
    suspend:
      type: "boolean"
    target:
      properties:
        clusterBy:
          items:
            type: "string"
          type: "array"
        comment:
          type: "string"
        name:
          maxLength: 1024
          minLength: 1
          type: "string"
        partitionBy:
          items:
            type: "string"
          type: "array"
        properties:
          additionalProperties:
            type: "string"
          type: "object"
        refreshPolicy:
          enum:
          - "Auto"
          - "Full"
          - "Incremental"
          - "IncrementalStrict"
          type: "string"
        rowFilter:
          minLength: 1
          type: "string"
        schema:
          type: "string"
        type:
          enum:
          - "MaterializedView"
          - "StreamingTable"
          - "View"
          type: "string"
      required:
      - "name"
      type: "object"
      x-kubernetes-validations:
      - message: "comment, schema, partitionBy, clusterBy and properties need type,\
          \ since they declare the dataset"
        rule: "has(self.type) || !(has(self.comment) || has(self.schema) || has(self.partitionBy)\
          \ || has(self.clusterBy) || has(self.properties))"
      - message: "rowFilter needs type, since it declares the dataset"
        rule: "has(self.type) || !has(self.rowFilter)"
      - message: "set only one of partitionBy and clusterBy"
        rule: "!has(self.partitionBy) || !has(self.clusterBy)"
      - message: "refreshPolicy needs type: MaterializedView"
        rule: "!has(self.refreshPolicy) || (has(self.type) && self.type == 'MaterializedView')"
    triggerInterval:
      pattern: "^([1-9][0-9]{0,3}[smhdw]){1,4}$"
      type: "string"
  required:
  - "pipelineRef"
  - "target"
  type: "object"
  x-kubernetes-validations:
  - message: "set exactly one of query, files, jdbc, push and autoCdc.source"
    rule: "[has(self.query), has(self.files), has(self.jdbc), has(self.push), has(self.autoCdc)\
      \ && has(self.autoCdc.source)].exists_one(set, set)"
  - message: "push needs the columns of its rows, in push.schema or target.schema"
    rule: "!has(self.push) || has(self.push.schema) || has(self.target.schema)"
  - message: "push needs a streaming table as the target, and rules out once"
    rule: "!has(self.push) || ((!has(self.once) || !self.once) && (!has(self.target.type)\
      \ || self.target.type == 'StreamingTable'))"
  - message: "once needs a streaming table as the target"
    rule: "!has(self.once) || !self.once || !has(self.target.type) || self.target.type\
      \ == 'StreamingTable'"
Expectation:
  properties:
    action:
      default: "Warn"
      enum:
      - "Drop"
      - "Fail"
      - "Quarantine"
      - "Warn"
      type: "string"
    condition:
      minLength: 1
      type: "string"
    datasets:
      items:
        type: "string"
      maxItems: 1000
      minItems: 1
      type: "array"
    name:
      maxLength: 1024
      minLength: 1
      type: "string"
    namespaceSelector:
      properties:
        matchExpressions:
          items:
            properties:
              key:
                maxLength: 317
                minLength: 1
                type: "string"
              operator:
                enum:
                - "DoesNotExist"
                - "Exists"
                - "In"
                - "NotIn"
                type: "string"
              values:
                items:
                  type: "string"
                type: "array"
            required:
            - "key"
            - "operator"
            type: "object"
            x-kubernetes-validations:
            - message: "In and NotIn need values, and the others take none"
              rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values)\
                \ > 0)"
          maxItems: 100
          type: "array"
        matchLabels:
          additionalProperties:
            type: "string"
          type: "object"
      type: "object"
    onMissingColumn:
      default: "Fail"
      enum:
      - "Fail"
      - "Skip"
      type: "string"
    pipelineRef:
      properties:
        name:
          maxLength: 253
          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
          type: "string"
      required:
      - "name"
      type: "object"
    pipelineSelector:
      properties:
        matchExpressions:
          items:
            properties:
              key:
                maxLength: 317
                minLength: 1
                type: "string"
              operator:
                enum:
                - "DoesNotExist"
                - "Exists"
                - "In"
                - "NotIn"
                type: "string"
              values:
                items:
                  type: "string"
                type: "array"
            required:
            - "key"
            - "operator"
            type: "object"
            x-kubernetes-validations:
            - message: "In and NotIn need values, and the others take none"
              rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values)\
                \ > 0)"
          maxItems: 100
          type: "array"
        matchLabels:
          additionalProperties:
            type: "string"
          type: "object"
      type: "object"
  required:
  - "condition"
  - "datasets"
  type: "object"
  x-kubernetes-validations:
  - message: "set exactly one of pipelineRef and pipelineSelector"
    rule: "has(self.pipelineRef) != has(self.pipelineSelector)"
  - message: "namespaceSelector needs pipelineSelector"
    rule: "has(self.pipelineSelector) || !has(self.namespaceSelector)"
PipelineUpdate:
  properties:
    backfill:
      default: []
      items:
        type: "string"
      maxItems: 100
      type: "array"
    cancel:
      type: "boolean"
    configuration:
      additionalProperties:
        type: "string"
      default: {}
      type: "object"
    fullRefresh:
      default: []
      items:
        type: "string"
      maxItems: 1000
      type: "array"
    fullRefreshAll:
      default: false
      type: "boolean"
    pipelineRef:
      properties:
        name:
          maxLength: 253
          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
          type: "string"
      required:
      - "name"
      type: "object"
    quarantine:
      default: []
      items:
        type: "string"
      maxItems: 100
      type: "array"
    refresh:
      default: []
      items:
        type: "string"
      maxItems: 1000
      type: "array"
    resetCheckpoints:
      default: []
      items:
        properties:
          flow:
            maxLength: 1024
            minLength: 1
            type: "string"
          from:
            maxLength: 16384
            minLength: 1
            type: "string"
        required:
        - "flow"
        - "from"
        type: "object"
      maxItems: 100
      type: "array"
    statements:
      default: []
      items:
        type: "string"
      maxItems: 100
      type: "array"
    validateOnly:
      default: false
      type: "boolean"
  required:
  - "pipelineRef"
  type: "object"
  x-kubernetes-validations:
  - message: "only cancel may change"
    rule: "self.pipelineRef == oldSelf.pipelineRef && self.refresh == oldSelf.refresh\
      \ && self.fullRefresh == oldSelf.fullRefresh && self.fullRefreshAll == oldSelf.fullRefreshAll\
      \ && self.validateOnly == oldSelf.validateOnly && self.configuration == oldSelf.configuration\
      \ && self.quarantine == oldSelf.quarantine && self.resetCheckpoints == oldSelf.resetCheckpoints\
      \ && self.statements == oldSelf.statements && self.backfill == oldSelf.backfill"
  - message: "fullRefreshAll leaves nothing for refresh or fullRefresh to name"
    rule: "!self.fullRefreshAll || size(self.refresh) + size(self.fullRefresh) ==\
      \ 0"
