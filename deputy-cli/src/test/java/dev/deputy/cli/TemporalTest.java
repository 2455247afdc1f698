package dev.deputy.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.model.ModelRequest;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.TemporalServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches on a real Temporal server, with real worker processes. */
class TemporalTest extends ProgramTest {
  @AutoClose static TemporalServer temporal;
  private final Map<Process, BlockingQueue<String>> printed = new HashMap<>();
  private final Semaphore held = new Semaphore(0);
  private final CountDownLatch release = new CountDownLatch(1);

  @BeforeAll
  static void startServer() throws IOException {
    Programs.require("temporal");
    temporal = new TemporalServer().start();
  }

  @BeforeEach
  void prepare() throws IOException {
    bench.env().put("TEMPORAL_TASK_QUEUE", Disk.randomId());
    bench.agent("w");
    rows(4);
  }

  @AfterEach
  void endProcesses() {
    printed.keySet().forEach(Process::destroyForcibly);
  }

  private void rows(int count) throws IOException {
    bench.write(
        "rows.csv",
        IntStream.range(0, count)
            .mapToObj(n -> "SECRET" + n + "\n")
            .collect(joining("", "name\n", "")));
  }

  private Process spawn(Path folder, String... arguments) throws IOException {
    Process process =
        inProject(
                Stream.concat(Stream.of(deputy.toString()), Stream.of(arguments))
                    .toArray(String[]::new))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    var lines = new LinkedBlockingQueue<String>();
    printed.put(process, lines);
    Thread.ofPlatform()
        .daemon()
        .start(new FutureTask<>(() -> process.inputReader().lines().allMatch(lines::add)));
    return process;
  }

  private Process worker(int jobs) throws IOException {
    return spawn(
        bench.project(),
        "worker",
        "--temporal",
        temporal.address(),
        "--jobs",
        String.valueOf(jobs));
  }

  private Process map(String... more) throws IOException {
    return spawn(
        bench.project(),
        Stream.concat(
                Stream.of(
                    "map",
                    "w",
                    "--rows",
                    "rows.csv",
                    "--task",
                    "{{name}}",
                    "--out",
                    "out.csv",
                    "--allowedTools",
                    "Bash",
                    "--temporal",
                    temporal.address()),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private void awaitLine(Process process, String text) throws InterruptedException {
    for (List<String> seen = new ArrayList<>(List.of("")); !seen.getLast().contains(text); ) {
      String line = printed.get(process).poll(45, TimeUnit.SECONDS);
      assertThat(line).as("%s, after %s", text, seen).isNotNull();
      seen.add(line);
    }
  }

  private static void signal(String name, Process process) throws Exception {
    Programs.output(new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid()));
  }

  private static String item(ModelRequest request) {
    return request.text().replaceFirst("(?s).*?(SECRET\\d+).*", "$1");
  }

  /** Each item has an effect, waits in its next request until it is released, and has another. */
  private void effectsAroundAWait() {
    model
        .agent("w")
        .then(
            request ->
                Script.reply(
                    Script.call(
                        "Bash", Map.of("command", "echo first " + item(request) + " >> log"))))
        .then(
            request -> {
              held.release();
              release.await();
              return Script.reply(
                  Script.call(
                      "Bash", Map.of("command", "echo second " + item(request) + " >> log")));
            })
        .then(request -> Script.text("done " + item(request)));
  }

  private void assertEachEffectOnce(Process map) throws Exception {
    awaitLine(map, "4 of 4 items completed");
    assertThat(bench.read("log").lines()).hasSize(8).doesNotHaveDuplicates();
  }

  @Test
  void itWaitsForAWorkerGivesALocalRunsOutputAndSendsOnlyIds() throws Exception {
    model
        .agent("w")
        .then(request -> Script.text("SECRET " + request.model() + " " + item(request)));
    Process map = map("--model", "haiku");
    awaitLine(map, "No worker");
    worker(4);
    assertThat(map.waitFor()).isZero();
    run(
        "",
        "map",
        "w",
        "--rows",
        "rows.csv",
        "--task",
        "{{name}}",
        "--out",
        "local.csv",
        "--allowedTools",
        "Bash",
        "--model",
        "haiku");
    assertThat(bench.read("out.csv").replaceAll(",0\\.\\d+", ""))
        .contains("haiku")
        .isEqualTo(bench.read("local.csv").replaceAll(",0\\.\\d+", ""));
    String session =
        Json.text(
            Json.parse(bench.read("out.csv.progress").lines().findFirst().orElseThrow()),
            "session");
    String agent =
        Json.text(
            Json.parse(
                bench
                    .read("out.csv.progress")
                    .lines()
                    .filter(line -> line.contains("agentId"))
                    .findFirst()
                    .orElseThrow()),
            "agentId");
    assertThat(
            Programs.output(
                new ProcessBuilder(
                    "temporal",
                    "workflow",
                    "show",
                    "--address",
                    temporal.address(),
                    "--detailed",
                    "--workflow-id",
                    session + "-" + agent)))
        .contains(agent, "RunAgent")
        .doesNotContain("SECRET");
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP", "TERM"})
  void itemsGoOnElsewhereAndRepeatNoEffect(String signal) throws Exception {
    effectsAroundAWait();
    Process first = worker(4);
    Process map = map();
    held.acquire(4);
    awaitLine(worker(4), "Working");
    signal(signal, first);
    held.acquire(4);
    if (signal.equals("STOP")) {
      signal("CONT", first);
    }
    release.countDown();
    assertEachEffectOnce(map);
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "TERM"})
  void theMapCommandCanBeEndedAndRunAgain(String signal) throws Exception {
    effectsAroundAWait();
    worker(4);
    Process first = map();
    held.acquire(4);
    signal(signal, first);
    first.waitFor();
    if (signal.equals("TERM")) {
      assertThat(bench.read("out.csv").lines().filter(line -> line.contains("stopped"))).hasSize(4);
    }
    Process again = map();
    held.acquire(signal.equals("TERM") ? 4 : 0);
    release.countDown();
    assertEachEffectOnce(again);
  }

  @Test
  void oneBudgetHoldsAcrossWorkers() throws Exception {
    rows(40);
    model.agent("w").says("word ".repeat(8000));
    worker(1);
    worker(1);
    Process map = map("--max-budget-usd", "0.5");
    awaitLine(map, "the budget of $0.50");
    double each =
        Json.parse(
                bench
                    .read("out.csv.progress")
                    .lines()
                    .filter(line -> line.contains("completed"))
                    .findFirst()
                    .orElseThrow())
            .at("/outcome/tally/usage/usd")
            .asDouble();
    assertThat(model.requests("w").size() * each).isBetween(0.5, 0.5 + 2 * each);
  }

  @Test
  void theUsersOwnRulesTravelToAWorkerWithAnotherHome() throws Exception {
    effectsAroundAWait();
    release.countDown();
    bench.write(
        "~/.claude/settings.json", "{\"permissions\": {\"deny\": [\"Bash(echo second *)\"]}}");
    bench.env().put("DEPUTY_HOME", bench.path("~/.deputy").toString());
    Process map = map();
    bench.env().put("HOME", bench.managed().toString());
    worker(4);
    assertThat(map.waitFor()).isZero();
    assertThat(bench.read("log")).contains("first").doesNotContain("second");
  }

  @Test
  void aWorkerOfAnotherProjectRefuses() throws Exception {
    model.agent("w").says("done");
    Process stranger = spawn(bench.home(), "worker", "--temporal", temporal.address());
    Process map = map();
    awaitLine(stranger, "different project");
    awaitLine(map, "A worker refuses");
    assertThat(model.requests("w")).isEmpty();
    worker(4);
    assertThat(map.waitFor()).isZero();
  }

  @Test
  void aWorkerWaitsForItsServer() throws Exception {
    try (var late = new TemporalServer()) {
      Process worker = spawn(bench.project(), "worker", "--temporal", late.address());
      awaitLine(worker, "Waiting for Temporal");
      late.start();
      awaitLine(worker, "Working");
    }
  }

  @Test
  void aLocalRunWaitsForTheWorkersOfAKilledOne() throws Exception {
    effectsAroundAWait();
    worker(4);
    Process first = map();
    held.acquire(4);
    first.destroyForcibly().waitFor();
    Process local =
        spawn(
            bench.project(),
            "map",
            "w",
            "--rows",
            "rows.csv",
            "--task",
            "{{name}}",
            "--out",
            "out.csv",
            "--allowedTools",
            "Bash");
    awaitLine(local, "Waiting for any workers");
    release.countDown();
    assertEachEffectOnce(local);
    assertThat(model.requests("w")).hasSize(12);
  }
}
