<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- The parent brings only JUnit and Deputy's code checks. Your project needs just the dependencies. -->
  <parent>
    <groupId>dev.deputy</groupId>
    <artifactId>deputy-parent</artifactId>
    <version>0.2.0</version>
    <relativePath/>
  </parent>
  <groupId>com.example</groupId>
  <artifactId>deputy-example</artifactId>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-core</artifactId>
      <version>0.2.0</version>
    </dependency>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-langchain4j</artifactId>
      <version>0.2.0</version>
    </dependency>
    <dependency>
      <groupId>dev.deputy</groupId>
      <artifactId>deputy-testkit</artifactId>
      <version>0.2.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
