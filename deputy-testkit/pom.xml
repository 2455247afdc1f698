<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.deputy</groupId>
    <artifactId>deputy-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>deputy-testkit</artifactId>
  <description>A scripted model for testing agents offline</description>

  <dependencies>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
