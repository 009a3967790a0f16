<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-engine</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>millrace-spark</artifactId>
  <description>What all features need of Spark and Delta: the dialect, plans, commits and streams</description>

  <dependencies>
    <dependency>
      <groupId>dev.millrace</groupId>
      <artifactId>millrace-storage</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
