package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.model.ToolSpec;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import dev.deputy.tool.PermissionMode;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Deputy as a client of the real reference servers. */
class McpClientTest {
  @AutoClose final Workbench bench = new Workbench();
  final ScriptedModel model = bench.model();

  private static String reference(String name) throws Exception {
    return Programs.node("node_modules/@modelcontextprotocol/server-" + name + "/dist/index.js");
  }

  private static JsonNode node(String... arguments) {
    return Json.object("command", "node", "args", List.of(arguments));
  }

  private List<String> run(JsonNode servers) throws InterruptedException {
    bench.env().putIfAbsent("MCP_CONNECT_TIMEOUT_MS", "60000");
    model.agent("main").says("ok");
    bench.run(
        bench
            .builder()
            .mcpServers(servers)
            .permissionMode(PermissionMode.BYPASS_PERMISSIONS)
            .deny("mcp__many__tool_13"),
        "Go");
    return model.results("main");
  }

  private List<String> offered(String agent) {
    return model.lastRequest(agent).tools().stream().map(ToolSpec::name).toList();
  }

  @Test
  void toolsImagesResourcesAndVariablesOverStdio() throws Exception {
    bench.env().putAll(Map.of("OPENAI_API_KEY", "sk-very-secret", "REGION", "north"));
    model
        .agent("main")
        .calls("mcp__all__get-env", Map.of())
        .calls("mcp__all__get-tiny-image", Map.of())
        .calls("ListMcpResourcesTool", Map.of())
        .then(
            request ->
                Script.reply(
                    Script.call(
                        "ReadMcpResourceTool",
                        Map.of(
                            "server",
                            "all",
                            "uri",
                            ScriptedModel.results(request).getLast().split(" ")[1]))))
        .calls(
            "mcp__files__read_text_file",
            Map.of("path", bench.write("a.txt", "żółć 合同").toString()));
    List<String> results =
        run(
            Json.object(
                "all",
                ((ObjectNode) node(reference("everything")))
                    .set("env", Json.object("WHERE", "${REGION}-${UNSET:-x}")),
                "files",
                node(reference("filesystem"), bench.project().toString())));
    assertThat(results).noneMatch(result -> result.startsWith("ERROR"));
    assertThat(results.getFirst()).contains("north-x").doesNotContain("OPENAI_API_KEY");
    assertThat(model.lastRequest("main").text()).contains("image/png");
    assertThat(results.getLast()).isEqualTo("żółć 合同");
  }

  @ParameterizedTest
  @CsvSource({"streamableHttp,http,mcp", "sse,sse,sse"})
  void overHttp(String mode, String type, String path) throws Exception {
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    var builder =
        new ProcessBuilder("node", reference("everything"), mode)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().put("PORT", String.valueOf(port));
    Process server = builder.start();
    try {
      assertThat(server.errorReader().lines().anyMatch(line -> line.contains(String.valueOf(port))))
          .isTrue();
      model.agent("main").calls("mcp__all__echo", Map.of("message", "合同"));
      assertThat(
              run(
                  Json.object(
                      "all",
                      Json.object(
                          "type",
                          type,
                          "url",
                          "http://127.0.0.1:" + port + "/" + path,
                          "headers",
                          Map.of("x-team", "a")))))
          .containsExactly("Echo: 合同");
    } finally {
      server.destroyForcibly();
    }
  }

  @Test
  void aDeadOrHangingServerIsReportedAndBlocksNothing() throws Exception {
    bench.env().put("MCP_CONNECT_TIMEOUT_MS", "2000");
    run(
        Json.object(
            "dead",
            Json.object("command", "sh", "args", List.of("-c", "echo BAD-TOKEN >&2")),
            "hanging",
            Json.object("command", "sleep", "args", List.of("6001"))));
    assertThat(bench.notices()).contains("BAD-TOKEN", "hanging has not answered");
    assertThat(ProcessHandle.current().descendants())
        .noneMatch(process -> process.info().commandLine().orElse("").contains("sleep 6001"));
  }

  @Test
  void hundredsOfPagedToolsLoadOnDemandAndStillMeetTheGates() throws Exception {
    model
        .agent("main")
        .calls("ToolSearch", Map.of("query", "select:tool_499"))
        .calls("McpCall", Map.of("name", "mcp__many__tool_499", "input", Map.of()))
        .calls("McpCall", Map.of("name", "mcp__many__tool_13", "input", Map.of()));
    List<String> results = run(Json.object("many", node(Programs.node("many-tools.js"), "500")));
    assertThat(offered("main")).noneMatch(name -> name.startsWith("mcp__"));
    assertThat(results.get(0)).contains("mcp__many__tool_499", "schema");
    assertThat(results.get(1)).isEqualTo("ran tool_499");
    assertThat(results.get(2)).startsWith("ERROR: Denied");
  }

  @Test
  void aChangedToolListReachesTheAgent() throws Exception {
    model
        .agent("main")
        .calls("mcp__many__tool_0", Map.of())
        .then(
            request ->
                request.tools().stream().anyMatch(tool -> tool.name().endsWith("tool_2"))
                    ? Script.text("seen")
                    : Script.reply(Script.call("Glob", Map.of("pattern", "*"))));
    assertThat(
            bench
                .run(
                    bench
                        .builder()
                        .allow("mcp__many")
                        .maxTurns(2000)
                        .mcpServers(Json.object("many", node(Programs.node("many-tools.js"), "2"))),
                    "Go")
                .report())
        .isEqualTo("seen");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      value = {
        "tools: Read => 0",
        "tools: Read, mcp__many__* => 3",
        "tools: mcp__many__tool_1 => 1",
        "tools: Read, mcp__* => 0",
        "disallowedTools: Write => 3",
        "disallowedTools: mcp__many => 0",
        "disallowedTools: mcp__* => 0",
        "writes: [] => 0",
        "tools: Read~mcpServers: [many] => 3"
      })
  void toolListsFilterMcpTools(String header, int count) throws Exception {
    bench.agent("w", header.split("~"));
    model.agent("w").says("r");
    bench.delegate(
        bench.builder().mcpServers(Json.object("many", node(Programs.node("many-tools.js"), "3"))),
        "w");
    assertThat(offered("w")).filteredOn(name -> name.startsWith("mcp__")).hasSize(count);
  }

  @Test
  void aProjectsServersWaitForTrust() throws Exception {
    bench.write(
        ".mcp.json",
        "{\"mcpServers\": {\"x\": {\"command\": \"touch\", \"args\": [\"started\"]}}}");
    run(Json.object());
    assertThat(bench.path("started")).doesNotExist();
    bench.run(bench.builder().trust(true), "Go");
    assertThat(bench.path("started")).exists();
  }
}
