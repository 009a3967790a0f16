<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-engine</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>millrace-observability</artifactId>
  <description>The report, the event log and lineage</description>

  <dependencies>
    <dependency>
      <groupId>dev.millrace</groupId>
      <artifactId>millrace-planning</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.openlineage</groupId>
      <artifactId>openlineage-java</artifactId>
    </dependency>
  </dependencies>
</project>
