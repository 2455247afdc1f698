package com.example.desk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.testkit.ModelServer;
import dev.deputy.testkit.ScriptedModel;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class DeskTest {
  @TempDir Path state;
  String address;

  private ConfigurableApplicationContext start(ModelServer model) {
    String settings =
        Json.write(
            Map.of(
                "providers", Map.of("script", Map.of("api", "anthropic", "baseUrl", model.url()))));
    var app =
        SpringApplication.run(
            DeskApplication.class,
            "--server.port=0",
            "--desk.state=" + state,
            "--desk.model=script/any",
            "--desk.settings=" + settings);
    address = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
    return app;
  }

  private HttpResponse<Stream<String>> call(String user, String path, String body)
      throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create(address + path))
            .header("X-User", user)
            .header("Content-Type", "application/json");
    return HttpClient.newHttpClient()
        .send(
            (body == null ? request : request.POST(HttpRequest.BodyPublishers.ofString(body)))
                .build(),
            HttpResponse.BodyHandlers.ofLines());
  }

  @Test
  void anApprovalIsAnsweredAfterARestartAndOnlyByItsUser() throws Exception {
    var script = new ScriptedModel();
    script.agent("main").delegates("note-taker", "[[note-taker]] Buy milk").says("It is noted");
    script
        .agent("note-taker")
        .calls("Write", Map.of("file_path", "notes.md", "content", "milk"))
        .says("Wrote it");
    try (var model = new ModelServer(script)) {
      try (var _ = start(model)) {
        Stream<String> events = call("ann", "/events", null).body();
        assertThat(call("ann", "/prompts", "{\"text\": \"Note: buy milk\"}").statusCode())
            .isEqualTo(202);
        assertThat(events.anyMatch("event:Approval"::equals)).isTrue();
      }
      try (var _ = start(model)) {
        String id =
            Json.parse(call("ann", "/approvals", null).body().findFirst().orElseThrow())
                .at("/0/id")
                .asString();
        assertThat(
                call("bob", "/approvals", Json.write(Map.of("id", id, "allow", true))).statusCode())
            .isEqualTo(404);
        Stream<String> events = call("ann", "/events", null).body();
        assertThat(
                call("ann", "/approvals", Json.write(Map.of("id", id, "allow", true))).statusCode())
            .isEqualTo(200);
        assertThat(
                events.anyMatch(line -> line.contains("COMPLETED") && line.contains("It is noted")))
            .isTrue();
      }
    }
    assertThat(state.resolve("homes/ann/notes.md")).hasContent("milk");
  }
}
