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
    <!-- The makers' own SDKs judge our requests and the mocks' replies. -->
    <dependency>
      <groupId>com.anthropic</groupId>
      <artifactId>anthropic-java-core</artifactId>
      <version>3.19.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.openai</groupId>
      <artifactId>openai-java-core</artifactId>
      <version>4.109.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>http-auth-aws</artifactId>
      <version>2.59.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- For scripts/mutate. -->
      <id>mutate</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <crossModule>true</crossModule>
              <targetClasses>dev.deputy.guard.*,dev.deputy.session.*</targetClasses>
              <targetTests>dev.deputy.engine.*</targetTests>
              <excludedTestClasses>dev.deputy.engine.RandomCommandsTest</excludedTestClasses>
              <outputFormats>HTML,CSV</outputFormats>
              <timeoutConstant>2000</timeoutConstant>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
