package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.testkit.Workbench;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Every protocol against the real llama-server and Ollama, which run {@link TinyModel}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RealServersTest {
  private static final int WINDOW = 24_576;

  private static final String JINJA_TEMPLATE =
      """
      {%- if tools %}<|im_start|>system
      {% for tool in tools %}{{ tool | tojson }}
      {% endfor %}<|im_end|>
      {% endif %}
      {%- for message in messages %}<|im_start|>{{ message.role }}
      {{ message.content or '' }}
      {%- for call in message.tool_calls or [] %}<tool_call>
      {"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
      </tool_call>
      {%- endfor %}<|im_end|>
      {% endfor %}
      {%- if add_generation_prompt %}<|im_start|>assistant
      {% endif %}""";

  private static final String MODELFILE =
      """
      FROM ./tiny.gguf
      TEMPLATE \"""{{ range .Tools }}{{ . }}
      {{ end }}{{ range .Messages }}{{ .Role }}: {{ .Content }}{{ if .ToolCalls }}<tool_call>
      {{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
      {{ end }}</tool_call>{{ end }}
      {{ end }}assistant:\"""
      """;

  private final List<Process> servers = new ArrayList<>();
  private final Map<String, String> addresses = new HashMap<>();
  private Workbench bench;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    Programs.require("llama-server");
    Programs.require("ollama");
    TinyModel.write(folder.resolve("tiny.gguf"));
    Files.writeString(folder.resolve("Modelfile"), MODELFILE);
    Files.writeString(folder.resolve("template"), JINJA_TEMPLATE);
    int port = freePort();
    addresses.put("llama", "http://127.0.0.1:" + port + "/v1");
    addresses.put("ollama", "http://127.0.0.1:" + freePort());
    serve(
        program(
            folder,
            "llama-server -m tiny.gguf --host 127.0.0.1 -np 1 -t 1 --jinja --chat-template-file template -c "
                + WINDOW
                + " --port "
                + port),
        "listening on http");
    serve(program(folder, "ollama serve"), "Listening on");
    Programs.output(program(folder, "ollama create tiny"));
  }

  private static int freePort() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  private ProcessBuilder program(Path folder, String line) {
    var builder = new ProcessBuilder(line.split(" ")).directory(folder.toFile());
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                folder.toString(),
                "OLLAMA_HOST",
                addresses.get("ollama"),
                "OLLAMA_NO_CLOUD",
                "1"));
    return builder;
  }

  private void serve(ProcessBuilder program, String ready) throws IOException {
    Process server = program.redirectErrorStream(true).start();
    servers.add(server);
    BufferedReader log = server.inputReader();
    var seen = new StringBuilder();
    assertThat(log.lines().anyMatch(line -> seen.append(line).append('\n').indexOf(ready) >= 0))
        .as("%s", seen)
        .isTrue();
    Thread.ofPlatform().daemon().start(new FutureTask<>(() -> log.transferTo(Writer.nullWriter())));
  }

  @AfterAll
  void stop() {
    for (Process server : servers) {
      server.descendants().forEach(ProcessHandle::destroyForcibly);
      server.destroyForcibly().onExit().join();
    }
  }

  @BeforeEach
  void openBench() {
    bench = new Workbench();
  }

  @org.junit.jupiter.api.AfterEach
  void closeBench() throws IOException {
    bench.close();
  }

  private DeputyBuilder on(String server, String api) {
    bench
        .env()
        .putAll(Map.of("OLLAMA_CONTEXT_LENGTH", "" + WINDOW, "CLAUDE_CODE_MAX_RETRIES", "0"));
    JsonNode provider = Json.object("api", api, "baseUrl", addresses.get(server));
    return bench
        .builder()
        .settings(Json.write(Json.object("providers", Json.object("local", provider))))
        .model("local/tiny")
        .builtInTools(List.of("Agent", "Read"));
  }

  @ParameterizedTest
  @CsvSource({"llama,openai", "llama,anthropic", "llama,responses", "ollama,ollama"})
  void aDelegationWithToolCallsCompletes(String server, String api) throws Exception {
    bench.write("note.txt", "FINDING");
    try (Deputy deputy = on(server, api).build();
        Session session = deputy.newSession()) {
      Outcome outcome = session.run("DELEGATE");
      assertThat(outcome.report()).as(outcome.cause()).isEqualTo("It says FINDING.");
      assertThat(bench.events(Event.Answered.class))
          .extracting(answered -> answered.call().name())
          .containsExactly("Read", "Agent");
      assertThat(bench.events(Event.Streamed.class)).isNotEmpty();
      // This model has a token for each byte, so an estimate would be far lower.
      assertThat(outcome.tally().usage().prompt()).isGreaterThan(10_000);
      assertThat(session.context().window()).isEqualTo(WINDOW);
    }
  }

  @ParameterizedTest
  @CsvSource({"llama,openai", "llama,anthropic", "llama,responses", "ollama,ollama"})
  void aLongPromptArrivesWholeAndOneTooLongIsNotCutInSilence(String server, String api)
      throws Exception {
    try (Deputy deputy = on(server, api).build()) {
      assertThat(deputy.run("FINDING" + "x".repeat(9000)).tally().usage().prompt())
          .isGreaterThan(9000);
      assertThat(bench.notices()).isEmpty();
      Outcome outcome = deputy.run("FINDING" + "x".repeat(2 * WINDOW));
      assertThat(outcome.report()).as(outcome.cause()).isEqualTo("It says FINDING.");
      assertThat(bench.notices()).contains("the rest in a file");
    }
  }

  @Test
  void aModelThatOllamaLacksIsToBePulled() throws Exception {
    assertThat(bench.run(on("ollama", "ollama").model("local/absent"), "Go").cause())
        .contains("ollama pull absent");
  }
}
