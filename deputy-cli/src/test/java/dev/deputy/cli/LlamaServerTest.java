package dev.deputy.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.ToolSpec;
import dev.deputy.provider.ModelRef;
import dev.deputy.provider.Models;
import dev.deputy.testkit.Workbench;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Both protocols against a real server. Opt in with -Ddeputy.llama=PATH. */
@EnabledIfSystemProperty(named = "deputy.llama", matches = ".+")
class LlamaServerTest {
  private static final int WINDOW = 16_384;
  private static Process server;
  private static int port;

  @AutoClose final Workbench bench = new Workbench();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    server =
        new ProcessBuilder(
                System.getProperty("deputy.llama"),
                "-m",
                TinyModel.write(folder.resolve("tiny.gguf")).toString(),
                "--host",
                "127.0.0.1",
                "--port",
                "" + port,
                "-c",
                "" + WINDOW,
                "-np",
                "1",
                "-t",
                "1",
                "--jinja",
                "--chat-template",
                "chatml",
                "--seed",
                "1")
            .redirectErrorStream(true)
            .start();
    BufferedReader log = server.inputReader();
    var seen = new StringBuilder();
    assertThat(
            log.lines()
                .anyMatch(line -> seen.append(line).append('\n').indexOf("listening on http") >= 0))
        .as("%s", seen)
        .isTrue();
    Thread.ofPlatform().daemon().start(new FutureTask<>(() -> log.transferTo(Writer.nullWriter())));
  }

  @AfterAll
  static void stop() {
    server.destroyForcibly();
  }

  private JsonNode provider(String api) {
    return Json.object(
        "local", Json.object("api", api, "baseUrl", "http://127.0.0.1:" + port + "/v1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"openai", "anthropic"})
  void aRunWithToolsStreamsIsCountedAndLearnsTheWindow(String api) throws Exception {
    try (Deputy deputy =
            bench
                .builder()
                .settings(Json.write(Json.object("providers", provider(api))))
                .model("local/tiny")
                .builtInTools(List.of("Read", "Grep"))
                .effort(Effort.LOW)
                .build();
        Session session = deputy.newSession()) {
      Outcome outcome = session.run("Hello");
      assertThat(outcome.completed()).as(outcome.cause()).isTrue();
      assertThat(
              bench.events(Event.Streamed.class).stream()
                  .map(Event.Streamed::text)
                  .collect(joining()))
          .isNotEmpty()
          .endsWith(outcome.report());
      // This model has a token for each byte, so an estimate in place of the server's count would
      // be far lower.
      assertThat(outcome.tally().usage().prompt()).isGreaterThan(800);
      assertThat(session.context().window()).isEqualTo(WINDOW);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"openai", "anthropic"})
  void aHistoryWithCallsIsTakenAndAnOverflowIsKnownForOne(String api) throws Exception {
    List<ToolSpec> tools =
        List.of(
            new ToolSpec(
                "Read",
                "Reads",
                Json.object(
                    "type",
                    "object",
                    "properties",
                    Json.object("file_path", Json.object("type", "string")))));
    Function<String, ModelRequest> request =
        result ->
            new ModelRequest(
                "main",
                "tiny",
                "System",
                tools,
                List.of(
                    Message.user("Hi"),
                    new Message(
                        Message.Role.ASSISTANT,
                        List.of(new Block.Call("call_1", "Read", Json.object("file_path", "a")))),
                    new Message(
                        Message.Role.USER,
                        List.of(
                            new Block.Result("call_1", List.of(new Block.Words(result)), false),
                            new Block.Words("Go on")))),
                null);
    try (var models = new Models(bench.host(), provider(api), Map.of(), Map.of())) {
      ModelProvider provider = models.lane(new ModelRef("local", "tiny")).provider();
      assertThat(provider.complete(request.apply("x".repeat(3000)), _ -> {}).usage().prompt())
          .isGreaterThan(3000);
      assertThatThrownBy(() -> provider.complete(request.apply("x".repeat(WINDOW)), _ -> {}))
          .isInstanceOfSatisfying(
              ModelException.class,
              fault ->
                  assertThat(fault.kind())
                      .as(fault.getMessage())
                      .isEqualTo(ModelException.Kind.TOO_LONG));
    }
  }
}
