package dev.deputy.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.testkit.Script;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CrashTest extends ProgramTest {
  private final AtomicInteger requestsLeft = new AtomicInteger(-1);
  private volatile CountDownLatch reached = new CountDownLatch(1);

  /** Four points in CI; -Ddeputy.kills=100 gives the full run. */
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("deputy.kills", 4));
  }

  private Script.Step counted(Function<ModelRequest, Reply> step) {
    return request -> {
      if (requestsLeft.decrementAndGet() == 0) {
        reached.countDown();
      }
      return step.apply(request);
    };
  }

  private static String task(ModelRequest request) {
    return Block.textOf(List.of(request.messages().getFirst().blocks().getLast()));
  }

  private static String reports(ModelRequest request) {
    return Pattern.compile("DONE-\\w+")
        .matcher(
            Json.write(
                request.messages().stream()
                    .filter(message -> message.role() == Message.Role.USER)
                    .toList()))
        .results()
        .map(MatchResult::group)
        .sorted()
        .collect(joining(" "));
  }

  private void leaf() throws IOException {
    bench.agent("leaf");
    for (String step : List.of("1", "2")) {
      model
          .agent("leaf")
          .then(
              counted(
                  request ->
                      Script.reply(
                          Script.call(
                              "Bash",
                              Map.of("command", "echo " + task(request) + step + " >> log")))));
    }
    model.agent("leaf").then(counted(request -> Script.text("DONE-" + task(request))));
  }

  /** Kills the program a random moment after a random request. */
  private void kill(Random random, int requests, String... command) throws Exception {
    requestsLeft.set(1 + random.nextInt(requests));
    Process process = start(command);
    reached.await();
    process.waitFor(random.nextInt(30_000), TimeUnit.MICROSECONDS);
    process.destroyForcibly().waitFor();
  }

  /** The scripted model rejects any history that is not valid. */
  @ParameterizedTest
  @MethodSource("seeds")
  void aKilledTreeGoesOnWithEveryReportOnceAndNoEffectTwice(int seed) throws Exception {
    bench.agent("lead");
    leaf();
    model
        .agent("main")
        .then(
            counted(
                _ ->
                    Script.reply(
                        Script.delegation("lead", "a", true),
                        Script.delegation("lead", "b", false))))
        .then(counted(request -> Script.text(reports(request))));
    model
        .agent("lead")
        .then(
            counted(
                request ->
                    Script.reply(
                        Script.delegation("leaf", task(request) + "x", true),
                        Script.delegation("leaf", task(request) + "y", false))))
        .then(counted(request -> Script.text(reports(request))));
    kill(new Random(seed * 7919L), 17, "-p", "Go", "--allowedTools", "Bash,Edit");
    Ran ran = run("", "-p", "Go on", "--continue", "--allowedTools", "Bash,Edit");
    assertThat(ran.out()).as(ran.err()).isEqualTo("DONE-ax DONE-ay DONE-bx DONE-by\n");
    assertThat(bench.read("log").lines()).doesNotHaveDuplicates().hasSizeBetween(4, 8);
  }

  @Test
  void aKilledBatchRepeatsNoEffect() throws Exception {
    leaf();
    bench.write(
        "in.csv",
        "id\n" + IntStream.range(0, 12).mapToObj(n -> "n" + n + "x\n").collect(joining()));
    String[] command = {
      "map",
      "leaf",
      "--rows",
      "in.csv",
      "--task",
      "{{id}}",
      "--out",
      "out.jsonl",
      "--jobs",
      "3",
      "--allowedTools",
      "Bash,Edit"
    };
    kill(new Random(5), 30, command);
    assertThat(run("", command).status()).isZero();
    assertThat(bench.read("out.jsonl").lines())
        .hasSize(12)
        .allMatch(line -> line.contains("DONE-"));
    assertThat(bench.read("log").lines()).doesNotHaveDuplicates().hasSizeBetween(21, 24);
  }

  @Test
  void sigtermEndsEvenAProcessThatIgnoresIt() throws Exception {
    bench.agent("w");
    Programs.output(inProject("mkfifo", "started"));
    model.agent("main").delegatesInBackground("w", "x").says("waiting");
    model.agent("w").calls("Bash", Map.of("command", "trap '' TERM; echo > started; sleep 6002"));
    Process process = start("-p", "Go", "--dangerously-skip-permissions");
    Programs.output(inProject("cat", "started"));
    List<ProcessHandle> tree = process.descendants().toList();
    process.destroy();
    assertThat(process.waitFor()).isEqualTo(143);
    assertThat(tree).isNotEmpty().noneMatch(child -> child.info().command().isPresent());
  }

  @Test
  void aCommandThatAKillCutOffCanBeUndone() throws Exception {
    bench.write("a.txt", "old\n");
    bench.write("gone.txt", "kept\n");
    Programs.output(inProject("mkfifo", bench.home() + "/started"));
    model
        .agent("main")
        .calls(
            "Bash",
            Map.of(
                "command",
                "echo new > a.txt; rm gone.txt; touch made.txt; echo > ~/started; sleep 6003"));
    Process process = start("-p", "Go", "--dangerously-skip-permissions");
    Programs.output(inProject("cat", bench.home() + "/started"));
    process.destroyForcibly().waitFor();
    assertThat(run("", "diff").out()).contains("-old\n+new", "-kept");
    assertThat(run("", "undo", "main").out()).contains("3 files");
    assertThat(bench.read("a.txt") + bench.read("gone.txt")).isEqualTo("old\nkept\n");
    assertThat(bench.path("made.txt")).doesNotExist();
  }
}
