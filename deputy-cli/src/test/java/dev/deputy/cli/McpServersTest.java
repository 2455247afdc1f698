package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.batch.Batch;
import dev.deputy.definition.ServerStatus;
import dev.deputy.event.Outcome;
import dev.deputy.testkit.Script;
import dev.deputy.tool.PermissionMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Servers as they really are, built on the official TypeScript SDKs: hosted, stateless or dying.
 */
class McpServersTest extends ProgramTest {
  Process remote;

  @AfterEach
  void endServer() {
    if (remote != null) {
      remote.destroyForcibly();
    }
  }

  @BeforeEach
  void waitForServers() {
    bench.env().put("MCP_CONNECT_TIMEOUT_MS", "60000");
  }

  /** Gives its address. */
  private String serve(String script) throws Exception {
    remote =
        new ProcessBuilder("node", Programs.node(script), "http")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    return remote.inputReader().readLine();
  }

  private static void post(String address) throws IOException {
    new OkHttpClient()
        .newCall(new Request.Builder().url(address).post(RequestBody.EMPTY).build())
        .execute()
        .close();
  }

  private String logIn() throws Exception {
    String address = serve("hosted-crm.js");
    bench.env().put("BROWSER", "node -e 'fetch(process.argv[1])'");
    assertThat(run("", "mcp", "add", "--transport", "http", "crm", address).status()).isZero();
    assertThat(run("", "mcp", "list").out()).contains("failed", "deputy mcp login crm");
    Ran login = run("", "mcp", "login", "crm");
    assertThat(login.out())
        .as(login.err())
        .contains("code_challenge_method=S256", "scope=crm", "crm has 2 tools");
    return address;
  }

  private DeputyBuilder with(Object... entry) {
    return bench.builder().mcpServers(Json.object("crm", Json.object(entry))).allow("mcp__crm");
  }

  @Test
  void aLoginOutlastsItsTokensAndItsSession() throws Exception {
    String address = logIn();
    for (String mishap : List.of("/expire", "/forget", "/expire")) {
      model
          .agent("main")
          .then(
              _ -> {
                assertThatCode(() -> post(address.replace("/mcp", mishap)))
                    .doesNotThrowAnyException();
                return Script.reply(
                    Script.call("mcp__crm__find", Map.of()),
                    Script.call("mcp__crm__find", Map.of("again", mishap)));
              });
    }
    model.agent("main").says("ok");
    bench.run(bench.builder().allow("mcp__crm"), "Go");
    assertThat(model.results("main")).hasSize(6).containsOnly("FOUND");
    assertThat(run("", "mcp", "logout", "crm").out()).contains("deleted");
    assertThat(run("", "mcp", "list").out()).contains("needs a login");
  }

  @Test
  void tokensAreTheOwnersAloneAndReachNoAgent() throws Exception {
    logIn();
    Path file = Disk.list(bench.path("~/.deputy/credentials")).getFirst();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    model
        .agent("main")
        .calls("Read", Map.of("file_path", file.toString()))
        .calls(
            "Grep",
            Map.of(
                "pattern", "secrets", "path", bench.path("~/.deputy").toString(), "glob", "*.json"))
        .calls("Bash", Map.of("command", "grep -r access ~/.deputy"))
        .calls("Bash", Map.of("command", "sh -c 'cd; cd .dep*/cred*; tac *'"))
        .says("ok");
    bench.run(
        bench.builder().singleUser(true).permissionMode(PermissionMode.BYPASS_PERMISSIONS), "Go");
    assertThat(model.results("main").getFirst()).contains("stored tokens");
    assertThat(model.results("main").get(1)).doesNotContain("credentials");
    assertThat(model.lastRequest("main").text())
        .doesNotContain(Json.textMap(Json.readConfig(file).path("secrets")).values());
  }

  @ParameterizedTest
  @CsvSource({"/mcp,connected", "/old,connected", "/away,another site"})
  void aHelperGivesHeadersThatFollowARedirectOnlyWithinTheSite(String path, String expected)
      throws Exception {
    try (Deputy deputy =
        with(
                "url",
                serve("hosted-crm.js").replace("/mcp", path),
                "headers",
                Map.of("authorization", "Bearer stale"),
                "headersHelper",
                "echo '{\"Authorization\": \"Bearer from-the-helper\"}'")
            .build()) {
      assertThat(deputy.connect("crm").toString()).contains(expected);
    }
  }

  @Test
  void aStoppedCallIsCancelledAtTheServer() throws Exception {
    model.agent("main").calls("mcp__crm__hang", Map.of());
    try (Deputy deputy =
            with(
                    "url",
                    serve("hosted-crm.js"),
                    "headers",
                    Map.of("Authorization", "Bearer from-the-helper"))
                .build();
        Session session = deputy.newSession()) {
      var _ = session.send("Go");
      assertThat(remote.inputReader().readLine()).isEqualTo("began");
      session.stop();
      assertThat(remote.inputReader().readLine()).isEqualTo("cancelled");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theStatelessRevisionGivesStructuredContentAndPrompts(boolean overHttp) throws Exception {
    model.agent("main").calls("mcp__crm__visit", Map.of("city", "Łódź")).says("ok");
    bench.run(
        overHttp
            ? with("url", serve("stateless.js"))
            : with("command", "node", "args", List.of(Programs.node("stateless.js"))),
        "/mcp__crm__letter \"Ann Lee\" the late rent");
    assertThat(model.results("main"))
        .as(bench.notices())
        .containsExactly("One visit.\n\n{\"city\":\"Łódź\"}");
    assertThat(model.lastRequest("main").text()).contains("Write to Ann Lee about the late rent.");
  }

  @Test
  void aServerThatDiesIsReportedAndStartedAgain() throws Exception {
    model
        .agent("main")
        .calls("mcp__crm__die", Map.of())
        .calls("mcp__crm__visit", Map.of("city", "x"))
        .says("ok");
    Outcome outcome =
        bench.run(with("command", "node", "args", List.of(Programs.node("stateless.js"))), "Go");
    assertThat(model.results("main"))
        .satisfiesExactly(
            first -> assertThat(first).contains("the server ended"),
            second -> assertThat(second).contains("One visit"));
    assertThat(bench.notices()).contains("crm is started again");
    assertThat(outcome.cause()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBatchItemThatNeverHadItsServerIsNotCompleted(boolean starts) throws Exception {
    bench.agent("clerk");
    model.agent("clerk").calls("mcp__crm__die", Map.of()).says("Nothing found");
    try (Deputy deputy =
        with("command", starts ? "node" : "false", "args", List.of(Programs.node("stateless.js")))
            .build()) {
      assertThat(
              deputy
                  .map(
                      Batch.ofRows(
                          "clerk",
                          bench.write("rows.csv", "name\na\n"),
                          "{{name}}",
                          Path.of("out.csv")),
                      _ -> {})
                  .completed())
          .isZero();
    }
    assertThat(bench.read("out.csv")).contains("crm was not available");
    assertThat(model.requests("clerk").isEmpty()).isNotEqualTo(starts);
  }

  @Test
  void serversAreAddedToEachScopeAndRemoved() throws Exception {
    run("", "mcp", "add", "-e", "A=1", "B=2", "mine", "--", "true", "--flag");
    run(
        "",
        "mcp",
        "add",
        "--scope",
        "project",
        "ours",
        "http://127.0.0.1:1/mcp",
        "-H",
        "X-Team: a");
    assertThat(Json.write(Json.parse(bench.read("~/.deputy/mcp.json")).findValue("mine")))
        .isEqualTo(
            "{\"type\":\"stdio\",\"command\":\"true\",\"args\":[\"--flag\"],\"env\":{\"A\":\"1\",\"B\":\"2\"}}");
    assertThat(bench.read(".mcp.json")).contains("X-Team");
    assertThat(run("", "mcp", "add", "mine", "false").err()).contains("already has");
    assertThat(run("", "mcp", "remove", "mine").status()).isZero();
    assertThat(run("", "mcp", "list").out()).contains("No MCP servers");
    assertThat(bench.path("~/.claude.json")).doesNotExist();
  }

  @Test
  void aServerThatClaudeCodeHasTurnedOffStaysOff() throws Exception {
    bench.write(
        "~/.claude.json",
        Json.write(
            Map.of(
                "mcpServers",
                Map.of("off", Map.of("command", "true"), "kept", Map.of("command", "true")),
                "projects",
                Map.of(bench.project().toString(), Map.of("disabledMcpServers", List.of("off"))))));
    try (Deputy deputy = bench.builder().build()) {
      assertThat(deputy.servers()).extracting(ServerStatus::name).containsExactly("kept");
    }
  }

  @Test
  void aServerThatClosesEachConnectionWorks() throws Exception {
    remote = new ProcessBuilder("node", Programs.node("http10.js")).start();
    try (Deputy deputy = with("url", remote.inputReader().readLine()).build()) {
      assertThat(deputy.connect("crm"))
          .extracting(ServerStatus::error, ServerStatus::tools)
          .containsExactly("", 1);
    }
  }
}
