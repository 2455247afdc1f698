package com.example.desk;

import dev.deputy.Deputy;
import java.nio.file.Path;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** A web service in which each user has a session and a folder of their own. */
@SpringBootApplication
public class DeskApplication {
  public static void main(String[] arguments) {
    SpringApplication.run(DeskApplication.class, arguments);
  }

  @Bean
  Deputy deputy(
      @Value("${desk.project}") String project,
      @Value("${desk.state}") String state,
      @Value("${desk.model}") String model,
      @Value("${desk.settings:{}}") String settings) {
    return Deputy.builder()
        .project(Path.of(project))
        .sessionFolder(Path.of(state, "sessions"))
        .model(model)
        .settings(settings)
        .deny("Bash")
        .build();
  }
}
