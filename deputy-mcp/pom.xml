<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.deputy</groupId>
    <artifactId>deputy-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>deputy-mcp</artifactId>
  <description>MCP servers for agents, on the official SDK</description>

  <dependencies>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp-core</artifactId>
      <version>2.2.0</version>
    </dependency>
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp-json-jackson3</artifactId>
      <version>2.2.0</version>
      <exclusions>
        <exclusion>
          <groupId>com.networknt</groupId>
          <artifactId>json-schema-validator</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
