apiVersion: v2
name: millrace
description: Runs declarative data pipelines on Apache Spark and Delta Lake
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
