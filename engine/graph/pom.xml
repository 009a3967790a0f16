<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-engine</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>millrace-graph</artifactId>
  <description>Definitions become a graph of flows and tables</description>

  <dependencies>
    <dependency>
      <groupId>dev.millrace</groupId>
      <artifactId>millrace-catalog</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
