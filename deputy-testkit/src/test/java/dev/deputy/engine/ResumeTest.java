package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.testkit.Script;
import dev.deputy.tool.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Who may resume what, and what comes back from the journals. */
class ResumeTest extends EngineTest {
  private static Reply message(String to) {
    return Script.reply(Script.call("SendMessage", Map.of("to", to, "message", "More")));
  }

  private static Reply costing(long tokens, Block block) {
    return new Reply(List.of(block), Reply.Stop.END, Usage.of(tokens, 0, 0, 0));
  }

  @Test
  void anAgentResumesOnlyItsOwnChild() throws Exception {
    bench.agent("w");
    bench.agent("other");
    model.agent("w").says("r");
    model.agent("other").then(unused -> message(agentId(lastText("main")))).says("r");
    model.agent("main").delegates("w", "x").delegates("other", "y").says("ok");
    run();
    assertThat(model.results("other").getFirst()).contains("is not yours");
    assertThat(model.requests("w")).hasSize(1);
  }

  @Test
  void onlyTheUserResumesWhatTheUserStopped() throws Exception {
    var begun = new CountDownLatch(1);
    bench.agent("w");
    model
        .agent("w")
        .then(
            request ->
                request.text().contains("Again")
                    ? Script.text("RESUMED")
                    : hangs(begun).reply(request));
    model
        .agent("main")
        .delegates("w", "x")
        .then(request -> message(agentId(request.text())))
        .says("ok");
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      var ids = new LinkedBlockingQueue<String>();
      session.listen(
          event -> {
            if (event instanceof Event.Started && !event.agent().isMain()) {
              ids.add(event.agent().id());
            }
          });
      CompletableFuture<Outcome> first = session.send("Go");
      String id = ids.take();
      begun.await();
      assertThat(session.stop(id)).isTrue();
      first.join();
      assertThat(model.results("main").getLast()).contains("only they can resume");
      session.message(id, "Again");
      session.run("Wait for it");
    }
    assertThat(lastText("main")).contains("RESUMED");
  }

  @Test
  void aRunDoesNotEndWithUnreadMail() throws Exception {
    model.agent("main").says("first").says("second");
    var open = new CompletableFuture<Session>();
    var sent = new AtomicBoolean();
    // The Stop hook runs after the last reply, when the agent has already decided to end.
    DeputyBuilder builder =
        bench
            .builder()
            .hook(
                "Stop",
                "",
                unused -> {
                  try {
                    if (!sent.getAndSet(true)) {
                      var ignored = open.join().send("LATE");
                    }
                    return Json.object();
                  } catch (InterruptedException e) {
                    throw new AssertionError(e);
                  }
                });
    try (Deputy deputy = builder.build();
        Session session = deputy.newSession()) {
      open.complete(session);
      assertThat(session.run("Go").report()).isEqualTo("second");
    }
  }

  /**
   * Every state that a crash can leave: all journals as they were after each line of one real run.
   */
  @Test
  void aSessionCutAfterAnyLineResumesWithoutRepeatingOrLosingAnything() throws Exception {
    record None() {}
    var effects = new AtomicInteger();
    bench.agent("w");
    bench.agent("leaf");
    model
        .agent("main")
        .then(unused -> costing(1, Script.delegation("w", "x", false)))
        .then(unused -> costing(1, new Block.Words("Done")));
    model
        .agent("w")
        .then(unused -> costing(10, Script.delegation("leaf", "y", true)))
        .then(
            request ->
                request.text().contains("LEAF-REPORT")
                    ? costing(10, new Block.Words("W-REPORT"))
                    : costing(0, new Block.Words("waiting")))
        .then(unused -> costing(10, new Block.Words("W-REPORT")));
    model
        .agent("leaf")
        .then(unused -> costing(100, Script.call("Pay", Map.of())))
        .then(unused -> costing(100, new Block.Words("LEAF-REPORT")));
    // Each line gets a time of its own, which orders the lines across journals.
    var ticks = new java.util.concurrent.atomic.AtomicLong();
    Clock ticking =
        ((java.time.InstantSource) () -> Instant.ofEpochMilli(ticks.incrementAndGet()))
            .withZone(ZoneOffset.UTC);
    Supplier<DeputyBuilder> builder =
        () ->
            bypassing()
                .host(new Host(bench.env(), bench.home(), null, ticking))
                .tool(Tool.of("Pay", "Pays.", None.class, unused -> effects.incrementAndGet()));
    bench.run(builder.get(), "Go");

    Path folder = Disk.list(bench.path("~/.deputy/sessions")).getFirst();
    NavigableMap<Long, Map.Entry<Path, String>> lines = new TreeMap<>();
    for (Path journal :
        Disk.list(folder).stream().filter(file -> file.toString().endsWith(".jsonl")).toList()) {
      Files.readAllLines(journal)
          .forEach(
              line -> lines.put(Json.parse(line).path("at").asLong(), Map.entry(journal, line)));
    }
    int resumed = 0;
    for (long cut : lines.headMap(lines.lastKey()).keySet()) {
      Disk.deleteTree(folder);
      Files.createDirectories(folder);
      var kept = new StringBuilder();
      for (Map.Entry<Path, String> line : lines.headMap(cut, true).values()) {
        Files.writeString(
            line.getKey(),
            line.getValue() + "\n",
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
        kept.append(line.getValue());
      }
      effects.set(0);
      try (Deputy deputy = builder.get().build();
          Session session = deputy.resume(Disk.name(folder))) {
        if (session.isUnfinished()) {
          Outcome outcome = session.run("");
          assertThat(outcome.report()).as("cut at %d: %s", cut, outcome.cause()).isEqualTo("Done");
          assertThat(effects.get()).isEqualTo(kept.indexOf("\"Intent\"") < 0 ? 1 : 0);
          assertThat(occurrences(lastText("main"), "W-REPORT")).isOne();
          assertThat(occurrences(lastText("w"), "LEAF-REPORT")).isOne();
          assertThat(session.spent()).as("cut at %d", cut).isEqualTo(outcome.tally().usage());
          resumed++;
        }
      }
    }
    assertThat(resumed).isGreaterThan(25);
  }
}
