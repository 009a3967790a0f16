<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-engine</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>millrace-python</artifactId>
  <description>The Python process, and the package that pipelines import</description>

  <dependencies>
    <dependency>
      <groupId>dev.millrace</groupId>
      <artifactId>millrace-flows</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- Python imports its package straight from the jar. -->
      <resource>
        <directory>src/main/python</directory>
        <targetPath>python</targetPath>
        <includes>
          <include>**/*.py</include>
          <include>**/py.typed</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
