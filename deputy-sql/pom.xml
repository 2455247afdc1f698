<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.deputy</groupId>
    <artifactId>deputy-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>deputy-sql</artifactId>
  <description>SQL on tables for the Read tool</description>

  <dependencies>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>2.0.0.1</version>
    </dependency>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-documents</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
