package dev.deputy.engine;

import dev.deputy.DeputyBuilder;
import dev.deputy.base.Json;
import dev.deputy.event.Outcome;
import dev.deputy.model.ToolSpec;
import dev.deputy.process.Sandbox;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import dev.deputy.tool.PermissionMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;

/** Tests of the whole engine. Only the model is scripted. */
abstract class EngineTest {
  @AutoClose final Workbench bench = new Workbench();
  final ScriptedModel model = bench.model();

  Outcome run() throws InterruptedException {
    return bench.run(bench.builder(), "Go");
  }

  DeputyBuilder bypassing() {
    return bench.builder().trust(true).permissionMode(PermissionMode.BYPASS_PERMISSIONS);
  }

  static Map<String, String> file(String path) {
    return Map.of("file_path", path);
  }

  static Map<String, String> file(String path, String content) {
    return Map.of("file_path", path, "content", content);
  }

  static Map<String, String> command(String line) {
    return Map.of("command", line);
  }

  /** A hooks value with one command. It is valid as JSON and as YAML. */
  static String hook(String event, String matcher, String command) {
    return Json.write(
        Map.of(
            event,
            List.of(
                Map.of(
                    "matcher",
                    matcher,
                    "hooks",
                    List.of(Map.of("type", "command", "command", command))))));
  }

  void settings(String json) throws IOException {
    bench.write(".claude/settings.json", json);
  }

  String lastText(String agent) {
    return model.lastRequest(agent).text();
  }

  List<String> offered(String agent) {
    return model.lastRequest(agent).tools().stream().map(ToolSpec::name).toList();
  }

  static String agentId(String text) {
    return Pattern.compile("agentId: (a[0-9a-f]{12})")
        .matcher(text)
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  static long occurrences(String text, String part) {
    return Pattern.compile(Pattern.quote(part)).matcher(text).results().count();
  }

  boolean hasSandbox() {
    return Sandbox.find(bench.host()).isPresent();
  }

  /** Leaves on the search path only the programs that the tests use. */
  void removeSandbox() throws IOException {
    Path bin = Files.createDirectories(bench.home().resolve("bin"));
    for (String name : List.of("bash", "sh", "git", "cat", "touch", "sleep", "ls", "wc", "grep")) {
      Files.createSymbolicLink(
          bin.resolve(name),
          Stream.of(bench.env().get("PATH").split(":"))
              .map(folder -> Path.of(folder, name))
              .filter(Files::isExecutable)
              .findFirst()
              .orElseThrow());
    }
    bench.env().put("PATH", bin.toString());
  }

  /** A step that says it has begun, and never ends. */
  static Script.Step hangs(CountDownLatch begun) {
    return unused -> {
      begun.countDown();
      new CountDownLatch(1).await();
      throw new AssertionError();
    };
  }
}
