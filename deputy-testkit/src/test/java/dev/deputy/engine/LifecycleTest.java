package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Journal;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.testkit.Script;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LifecycleTest extends EngineTest {
  @BeforeEach
  void worker() throws IOException {
    bench.agent("w");
  }

  private static Reply fanOut(String agent, int count, boolean background) {
    return Script.reply(
        IntStream.range(0, count)
            .mapToObj(n -> Script.delegation(agent, "part " + n, background))
            .toArray(Block[]::new));
  }

  @Test
  void aBackgroundReportArrivesOnceAndAWaitingParentAsksNothing() throws Exception {
    var waiting = new CountDownLatch(1);
    model.agent("main").delegatesInBackground("w", "x").says("waiting").says("ok");
    model
        .agent("w")
        .then(
            unused -> {
              waiting.await();
              return Script.text("FOUND");
            });
    bench.run(
        bench
            .builder()
            .listener(
                event -> {
                  if (event instanceof Event.Waiting) {
                    waiting.countDown();
                  }
                }),
        "Go");
    assertThat(model.requests("main")).hasSize(3);
    assertThat(occurrences(lastText("main"), "FOUND")).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLimitOfOneQueuesWithoutDeadlock(boolean background) throws Exception {
    bench.env().put("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", "1");
    bench.agent("leaf");
    var busy = new AtomicInteger();
    model.agent("main").then(unused -> fanOut("w", 3, background)).says("ok");
    model.agent("w").then(unused -> fanOut("leaf", 3, background)).says("r");
    model
        .agent("leaf")
        .then(
            unused -> {
              int together = busy.incrementAndGet();
              bench.model().requests("leaf").forEach(ModelRequest::text);
              busy.decrementAndGet();
              return Script.text("with " + together);
            });
    run();
    assertThat(bench.events(Event.Ended.class))
        .filteredOn(ended -> ended.agent().name().equals("leaf"))
        .hasSize(9)
        .allMatch(ended -> ended.outcome().report().equals("with 1"));
  }

  @Test
  void onePromptStartsOnlySoManyAgents() throws Exception {
    model.agent("main").then(unused -> fanOut("w", 5, false)).says("ok");
    model.agent("w").says("r");
    bench.run(bench.builder().settings("{\"maxAgentsPerPrompt\": 3}"), "Go");
    assertThat(model.requests("w")).hasSize(3);
  }

  @Test
  void aForkKeepsItsParentsPrefixAndCannotFork() throws Exception {
    model.agent("main").delegates("fork", "Draft tests").says("ok");
    model.agent("fork").delegates("fork", "again").says("r");
    run();
    ModelRequest parent = model.requests("main").getFirst();
    ModelRequest fork = model.lastRequest("fork");
    assertThat(List.of(fork.system(), fork.tools(), fork.messages().getFirst()))
        .isEqualTo(List.of(parent.system(), parent.tools(), parent.messages().getFirst()));
    assertThat(model.results("fork").getLast()).contains("cannot fork");
  }

  @Test
  void aMessageSteersARunningAgent() throws Exception {
    var begun = new CountDownLatch(1);
    var sent = new CountDownLatch(1);
    model
        .agent("main")
        .delegatesInBackground("w", "x")
        .then(
            request -> {
              begun.await();
              return Script.reply(
                  Script.call(
                      "SendMessage", Map.of("to", agentId(request.text()), "message", "STEER")));
            })
        .then(
            unused -> {
              sent.countDown();
              return Script.text("ok");
            });
    model
        .agent("w")
        .then(
            unused -> {
              begun.countDown();
              sent.await();
              return Script.text("early");
            })
        .says("steered");
    run();
    assertThat(lastText("w")).contains("STEER");
    assertThat(lastText("main")).contains("steered").doesNotContain("early");
  }

  @Test
  void aLaterProcessResumesAnAgentWithItsHistoryAndOldLimits() throws Exception {
    bench.agent("w", "tools: Read");
    model
        .agent("main")
        .delegates("w", "FIRST-TASK")
        .says("ok")
        .then(
            request ->
                Script.reply(
                    Script.call(
                        "SendMessage", Map.of("to", agentId(request.text()), "message", "More"))))
        .says("ok");
    model.agent("w").says("one").says("TWO");
    run();
    bench.agent("w", "tools: Read, Bash");
    try (Deputy deputy = bench.builder().build();
        Session session =
            deputy.resume(deputy.sessions().list(null).findFirst().orElseThrow().id())) {
      assertThatThrownBy(() -> deputy.resume(session.id())).hasMessageContaining("open elsewhere");
      session.run("Go on");
    }
    assertThat(model.lastRequest("w").messages().getFirst())
        .isEqualTo(model.requests("w").getFirst().messages().getFirst());
    assertThat(offered("w")).containsExactly("Read");
    assertThat(lastText("main")).contains("TWO");
  }

  @Test
  void aStopEndsTheWholeSubtree() throws Exception {
    var begun = new CountDownLatch(1);
    bench.agent("leaf");
    model
        .agent("main")
        .delegatesInBackground("w", "x")
        .then(
            request -> {
              begun.await();
              return Script.reply(
                  Script.call("TaskStop", Map.of("task_id", agentId(request.text()))));
            })
        .says("ok");
    model.agent("w").delegatesInBackground("leaf", "x").says("waiting");
    model.agent("leaf").then(hangs(begun));
    assertThat(run().completed()).isTrue();
    assertThat(bench.events(Event.Ended.class))
        .extracting(ended -> ended.agent().name() + " " + ended.outcome().status())
        .containsExactly("leaf STOPPED", "w STOPPED", "main COMPLETED");
  }

  @Test
  void aBudgetCoversDescendantsAndLeavesOneTurnToReport() throws Exception {
    bench.agent("w", "budget: {tokens: 5000}");
    bench.agent("leaf");
    model
        .agent("w")
        .then(
            unused ->
                new Reply(fanOut("leaf", 4, false).blocks(), Reply.Stop.END, Usage.of(1, 0, 0, 0)))
        .says("so far");
    model
        .agent("leaf")
        .then(
            unused ->
                new Reply(
                    List.of(Script.call("Glob", Map.of("pattern", "*"))),
                    Reply.Stop.END,
                    Usage.of(1000, 0, 0, 0)));
    Outcome outcome = bench.delegate(bench.builder(), "w");
    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.BUDGET);
    assertThat(outcome.report()).isEqualTo("so far");
    assertThat(model.requests("leaf").size()).isBetween(5, 5 + 4 + 4);
  }

  @Test
  void aTimeBudgetCutsACommandShort() throws Exception {
    bench.agent("w", "budget: {seconds: 1}");
    model.agent("w").calls("Bash", command("sleep 600")).says("so far");
    assertThat(bench.delegate(bypassing(), "w").reason()).isEqualTo(Outcome.Reason.BUDGET);
  }

  @Test
  void aMoneyBudgetNeedsAPrice() throws Exception {
    bench.agent("w", "budget: {usd: 1}");
    assertThatThrownBy(() -> bench.delegate(bench.builder(), "w")).hasMessageContaining("price");
  }

  @ParameterizedTest
  @CsvSource({"2,COMPLETED", "3,SCHEMA"})
  void schemaErrorsGoBackTwice(int wrong, Outcome.Reason reason) throws Exception {
    bench.agent("w", "outputSchema: {type: object, required: [total]}");
    IntStream.range(0, wrong).forEach(unused -> model.agent("w").says("{}"));
    model.agent("w").says("```json\n{\"total\": 3}\n```");
    Outcome outcome = bench.delegate(bench.builder(), "w");
    assertThat(outcome.reason()).isEqualTo(reason);
    assertThat(outcome.output()).isEqualTo(wrong == 2 ? Json.object("total", 3) : null);
  }

  @Test
  void aTornLastLineLosesNothingEarlier() throws Exception {
    model.agent("main").says("FIRST").says("second");
    run();
    Path folder = Disk.list(bench.path("~/.deputy/sessions")).getFirst();
    Files.writeString(
        folder.resolve("main.jsonl"), "{\"type\":\"Mail\",\"ki", StandardOpenOption.APPEND);
    try (Deputy deputy = bench.builder().build()) {
      assertThat(deputy.resume(Disk.name(folder)).run("More").report()).isEqualTo("second");
      assertThat(deputy.sessions().read(folder).orElseThrow().outcomes())
          .extracting(Outcome::report)
          .containsExactly("FIRST", "second");
    }
  }

  @Test
  void aFullDiskIsAClearError() {
    assumeTrue(Files.exists(Path.of("/dev/full")));
    assertThatThrownBy(
            () ->
                new Journal(Path.of("/dev/full"), Clock.systemUTC())
                    .append(new Entry.MailDelivered(), false))
        .hasMessageContaining("Free some space");
  }

  @Test
  void tenThousandAgentsLeaveHeapThreadsAndDescriptorsFlat() throws Exception {
    model.forgetRequests().agent("w").calls("Read", file(".claude/agents/w.md")).says("r");
    var system =
        (com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    List<long[]> samples = new ArrayList<>();
    try (Deputy deputy =
            Deputy.builder().host(bench.host()).project(bench.project()).model(model).build();
        Session session = deputy.newSession()) {
      for (int n = 1; n <= 10_000; n++) {
        assertThat(session.delegate("w", "task " + n).get().completed()).isTrue();
        if (n == 1000 || n == 10_000) {
          ManagementFactory.getMemoryMXBean().gc();
          samples.add(
              new long[] {
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
                ManagementFactory.getThreadMXBean().getThreadCount(),
                system.getOpenFileDescriptorCount()
              });
        }
      }
    }
    assertThat(samples.getLast()[0] - samples.getFirst()[0]).as("heap").isLessThan(1 << 20);
    assertThat(samples.getLast()[1] - samples.getFirst()[1]).as("threads").isLessThan(5);
    assertThat(samples.getLast()[2] - samples.getFirst()[2]).as("descriptors").isLessThan(5);
  }

  @Test
  void aRunCutShortGoesOnUnderItsOldFlags() throws Exception {
    var down = new AtomicBoolean(true);
    model
        .agent("main")
        .then(
            unused -> {
              if (down.getAndSet(false)) {
                throw ModelException.of(429, "come back tomorrow", Duration.ofDays(1));
              }
              return Script.reply(Script.call("Read", file("secret")));
            })
        .says("ok");
    assertThat(bench.run(bench.builder().deny("Read(secret)"), "Go").completed()).isFalse();
    try (Deputy deputy = bench.builder().build()) {
      assertThat(
              deputy
                  .resume(deputy.sessions().list(null).findFirst().orElseThrow().id())
                  .run("")
                  .tally()
                  .denied())
          .containsKey("Read");
    }
  }

  @Test
  void aCopyOfASessionLeavesItsRunningAgentsAlone() throws Exception {
    var begun = new CountDownLatch(1);
    model.agent("main").delegates("w", "x").says("ok");
    model.agent("w").then(hangs(begun));
    try (Deputy deputy = bench.builder().build();
        Session original = deputy.newSession()) {
      var running = original.send("Go");
      begun.await();
      assertThat(deputy.branch(original.id(), null).run("Meanwhile").completed()).isTrue();
      assertThat(running).isNotDone();
    }
    assertThat(model.requests("w")).hasSize(1);
  }

  @Test
  void theReceiptOwnsUpToWhatItCannotSee() throws Exception {
    model
        .agent("w")
        .calls("Bash", command("git init"))
        .calls("Bash", Map.of("command", "sleep 600", "run_in_background", true))
        .says("r");
    assertThat(bench.delegate(bypassing(), "w").receipt())
        .contains("killed unfinished: sleep 600", "files changed: unknown (1 call not tracked)");
  }

  @Test
  void anUnreadReportOutlastsACompaction() throws Exception {
    model.agent("w").says("FOUND");
    model
        .agent("main")
        .then(
            request -> {
              if (request.text().contains("about to be replaced")) {
                return Script.text("GIST");
              }
              if (request.text().contains("GIST")) {
                return Script.text("ok");
              }
              if (request.text().contains("FOUND")) {
                throw ModelException.of(400, "prompt is too long", null);
              }
              return Script.reply(Script.delegation("w", "x", false));
            });
    run();
    assertThat(lastText("main")).contains("GIST", "FOUND");
  }
}
