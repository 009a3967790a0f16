apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata:
  name: news
spec:
  storage: {claimName: lake}
  configuration: {url: "http://feed:8080/cgi-bin/feed"}
  compute:
    jars: [/lake/jars/feed-connector.jar]
  requires: {flows: [articles]}
---
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata:
  name: articles
spec:
  pipelineRef: {name: news}
  target: {name: articles, type: StreamingTable}
  source:
    type: feed
    options: {url: "${url}"}
