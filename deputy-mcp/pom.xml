<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.deputy</groupId>
    <artifactId>deputy-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>deputy-mcp</artifactId>
  <description>MCP servers for agents, with OAuth</description>

  <dependencies>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.nimbusds</groupId>
      <artifactId>oauth2-oidc-sdk</artifactId>
      <version>11.39</version>
    </dependency>
  </dependencies>
</project>
