# Generated from dev.millrace.api.Expectation by `mvn test -pl operator -am -Dtest=CrdTest -Dcrds.write`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "expectations.millrace.dev"
spec:
  group: "millrace.dev"
  names:
    kind: "Expectation"
    categories:
    - "millrace"
    plural: "expectations"
    singular: "expectation"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.pipelineRef.name"
      name: "Pipeline"
      type: "string"
    - jsonPath: ".status.matchedPipelines"
      name: "Matched"
      priority: 1
      type: "integer"
    - jsonPath: ".spec.action"
      name: "Action"
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      type: "string"
    - jsonPath: ".status.passed"
      name: "Passed"
      type: "integer"
    - jsonPath: ".status.failed"
      name: "Failed"
      type: "integer"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: "Message"
      priority: 1
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "A rule that the rows of one or many Pipelines' datasets should\
          \ meet."
        properties:
          spec:
            description: "What is asked for."
            properties:
              action:
                default: "Warn"
                description: "What becomes of a row that violates it: Warn keeps it,\
                  \ Drop drops it, Fail stops the flow, Quarantine moves it to <table>_quarantine."
                enum:
                - "Drop"
                - "Fail"
                - "Quarantine"
                - "Warn"
                type: "string"
              condition:
                description: "A SQL condition that each row should meet. NULL counts\
                  \ as a violation."
                minLength: 1
                type: "string"
              datasets:
                description: "The tables and views to check. Globs are allowed."
                items:
                  type: "string"
                maxItems: 1000
                minItems: 1
                type: "array"
              name:
                description: "The rule's name in SQL terms, if not metadata.name."
                maxLength: 1024
                minLength: 1
                type: "string"
              namespaceSelector:
                description: "The labels of the namespaces in which Pipelines are\
                  \ selected, if not only its own. It is allowed only in the operator's\
                  \ namespace."
                properties:
                  matchExpressions:
                    description: "Requirements that must all be met."
                    items:
                      properties:
                        key:
                          description: "The label."
                          maxLength: 317
                          minLength: 1
                          type: "string"
                        operator:
                          description: "How it relates to the values."
                          enum:
                          - "DoesNotExist"
                          - "Exists"
                          - "In"
                          - "NotIn"
                          type: "string"
                        values:
                          description: "For In and NotIn."
                          items:
                            type: "string"
                          type: "array"
                      required:
                      - "key"
                      - "operator"
                      type: "object"
                      x-kubernetes-validations:
                      - message: "In and NotIn need values, and the others take none"
                        rule: "(self.operator in ['In', 'NotIn']) == (has(self.values)\
                          \ && size(self.values) > 0)"
                    maxItems: 100
                    type: "array"
                  matchLabels:
                    additionalProperties:
                      type: "string"
                    description: "Labels that must all have these values."
                    type: "object"
                type: "object"
              onMissingColumn:
                default: "Fail"
                description: "What a dataset that lacks one of the condition's columns\
                  \ does: Fail its update, or Skip the rule."
                enum:
                - "Fail"
                - "Skip"
                type: "string"
              pipelineRef:
                description: "The Pipeline whose datasets are checked."
                properties:
                  name:
                    description: "Its name, in the same namespace."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                required:
                - "name"
                type: "object"
              pipelineSelector:
                description: "In place of pipelineRef, the labels of all Pipelines\
                  \ whose tables are checked. {} selects every one."
                properties:
                  matchExpressions:
                    description: "Requirements that must all be met."
                    items:
                      properties:
                        key:
                          description: "The label."
                          maxLength: 317
                          minLength: 1
                          type: "string"
                        operator:
                          description: "How it relates to the values."
                          enum:
                          - "DoesNotExist"
                          - "Exists"
                          - "In"
                          - "NotIn"
                          type: "string"
                        values:
                          description: "For In and NotIn."
                          items:
                            type: "string"
                          type: "array"
                      required:
                      - "key"
                      - "operator"
                      type: "object"
                      x-kubernetes-validations:
                      - message: "In and NotIn need values, and the others take none"
                        rule: "(self.operator in ['In', 'NotIn']) == (has(self.values)\
                          \ && size(self.values) > 0)"
                    maxItems: 100
                    type: "array"
                  matchLabels:
                    additionalProperties:
                      type: "string"
                    description: "Labels that must all have these values."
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
          status:
            default:
              observedGeneration: -1
            description: "What the operator has seen and done."
            properties:
              conditions:
                description: "Ready is always there. Reconciling means work in progress,\
                  \ and Stalled that a person must act."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When status last changed, in RFC 3339."
                      type: "string"
                    message:
                      description: "Why, for a person."
                      type: "string"
                    observedGeneration:
                      description: "The generation that it describes."
                      type: "integer"
                    reason:
                      description: "Why, in one word."
                      type: "string"
                    status:
                      description: "True or False."
                      type: "string"
                    type:
                      description: "Ready, Reconciling or Stalled; on an update also\
                        \ Complete or Failed."
                      type: "string"
                  required:
                  - "status"
                  - "type"
                  type: "object"
                type: "array"
              failed:
                description: "Rows for which the rule was false or NULL in that update."
                type: "integer"
              matched:
                description: "The first 200 of them, those with a problem first."
                items:
                  properties:
                    datasets:
                      description: "The first 20 tables that the rule applies to there,\
                        \ once an update has shown them."
                      items:
                        type: "string"
                      type: "array"
                    failed:
                      description: "Rows that violated it."
                      type: "integer"
                    passed:
                      description: "Rows that met the rule in that Pipeline's latest\
                        \ update."
                      type: "integer"
                    pipeline:
                      description: "The Pipeline, as namespace/name."
                      type: "string"
                    problem:
                      description: "The error that this update found in the rule."
                      properties:
                        message:
                          description: "What is wrong."
                          type: "string"
                        place:
                          description: "Where it was written."
                          properties:
                            line:
                              description: "The line, counted from 1."
                              type: "integer"
                            resource:
                              description: "The Flow or Expectation that holds it,\
                                \ as Kind/name."
                              type: "string"
                            source:
                              description: "The file, ConfigMap key or resource field."
                              type: "string"
                          type: "object"
                        reason:
                          description: "The kind of problem."
                          type: "string"
                        remedy:
                          description: "What to do about it."
                          type: "string"
                      type: "object"
                  type: "object"
                type: "array"
              matchedPipelines:
                description: "How many Pipelines pipelineSelector matches."
                type: "integer"
              observedGeneration:
                description: "The generation that this status describes, or -1 until\
                  \ the operator has seen one."
                type: "integer"
              passed:
                description: "Rows that met the rule in the latest update, over all\
                  \ its datasets."
                type: "integer"
              problem:
                description: "The error that the latest update found in this resource."
                properties:
                  message:
                    description: "What is wrong."
                    type: "string"
                  place:
                    description: "Where it was written."
                    properties:
                      line:
                        description: "The line, counted from 1."
                        type: "integer"
                      resource:
                        description: "The Flow or Expectation that holds it, as Kind/name."
                        type: "string"
                      source:
                        description: "The file, ConfigMap key or resource field."
                        type: "string"
                    type: "object"
                  reason:
                    description: "The kind of problem."
                    type: "string"
                  remedy:
                    description: "What to do about it."
                    type: "string"
                type: "object"
              update:
                description: "The PipelineUpdate that the counts come from."
                type: "string"
            type: "object"
        required:
        - "spec"
        type: "object"
    served: true
    storage: true
    subresources:
      status: {}
