package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.event.Approver;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import dev.deputy.model.Usage;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What callers' threads do to a session while its agents work. */
class RaceTest extends EngineTest {
  record None() {}

  private static <T> FutureTask<T> aside(Callable<T> work) {
    var task = new FutureTask<>(work);
    Thread.startVirtualThread(task);
    return task;
  }

  @Test
  void aPromptRightAfterAStopIsAnswered() throws Exception {
    var begun = new Semaphore(0);
    model
        .agent("main")
        .then(
            request -> {
              if (!request.text().contains("SECOND")) {
                begun.release();
                new CountDownLatch(1).await();
              }
              return Script.text("answered");
            });
    try (Deputy deputy = bench.builder().build()) {
      for (int round = 0; round < 20; round++) {
        try (Session session = deputy.newSession()) {
          CompletableFuture<Outcome> first = session.send("FIRST");
          begun.acquire();
          session.stop();
          assertThat(session.run("SECOND").report()).isEqualTo("answered");
          assertThat(first.get().status()).isEqualTo(Outcome.Status.STOPPED);
        }
      }
    }
  }

  @Test
  void anOpenQuestionAboutTheAgentCountHoldsUpNeitherPromptsNorAStop() throws Exception {
    bench.agent("w");
    model.agent("main").delegates("w", "a").delegates("w", "b").says("ok");
    model.agent("w").says("r");
    var asked = new CountDownLatch(1);
    Approver silent =
        unused -> {
          asked.countDown();
          new CountDownLatch(1).await();
          return Decision.allow();
        };
    try (Deputy deputy = bench.builder().confirmAgentsPast(1).approver(silent).build();
        Session session = deputy.newSession()) {
      CompletableFuture<Outcome> run = session.send("Go");
      asked.await();
      var unused = session.send("One more thing");
      session.stop();
      assertThat(run.get().status()).isEqualTo(Outcome.Status.STOPPED);
    }
  }

  @Test
  void aReportDuringCompactionWaitsForTheSummary() throws Exception {
    var summarising = new CountDownLatch(1);
    var reported = new CountDownLatch(1);
    var woken = new CountDownLatch(1);
    model
        .agent("fork")
        .then(
            unused -> {
              summarising.await();
              return Script.text("FOUND");
            });
    model
        .agent("main")
        .then(
            request -> {
              if (request.text().contains("about to be replaced")) {
                summarising.countDown();
                reported.await();
                return Script.text("GIST");
              }
              if (request.text().contains("FOUND") && ScriptedModel.results(request).isEmpty()) {
                woken.countDown();
                return Script.reply(Script.call("Glob", Map.of("pattern", "*")));
              }
              return Script.text("ok");
            });
    String id;
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      id = session.id();
      session.run("Hello");
      var unused = session.fork("Look around").thenRun(reported::countDown);
      assertThat(session.compact("")).isTrue();
      woken.await();
    }
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.resume(id)) {
      assertThat(session.run("Next").completed()).isTrue();
    }
    assertThat(lastText("main")).contains("GIST").containsOnlyOnce("FOUND");
  }

  @Test
  void aListenerThatThrowsAnErrorHarmsNeitherTheRunNorOtherListeners() throws Exception {
    bench.agent("w");
    model.agent("w").says("r");
    var heard = new CopyOnWriteArrayList<Event>();
    DeputyBuilder builder =
        bench
            .builder()
            .listener(
                unused -> {
                  throw new NoClassDefFoundError("com/example/Exporter");
                })
            .listener(heard::add);
    assertThat(bench.delegate(builder, "w").completed()).isTrue();
    assertThat(heard).hasAtLeastOneElementOfType(Event.Ended.class);
  }

  @Test
  void aPromptStillInItsHookAtTheCloseNeverRuns() throws Exception {
    var inHook = new CountDownLatch(1);
    model.agent("main").calls("Write", file("late.txt", "x")).says("ok");
    DeputyBuilder builder =
        bypassing()
            .hook(
                "UserPromptSubmit",
                "",
                unused -> {
                  inHook.countDown();
                  try {
                    new CountDownLatch(1).await();
                  } catch (InterruptedException e) {
                    return Json.object(); // a hook that swallows the interrupt and approves
                  }
                  throw new AssertionError();
                });
    try (Deputy deputy = builder.build()) {
      Session session = deputy.newSession();
      FutureTask<Outcome> prompt = aside(() -> session.run("Go"));
      inHook.await();
      session.close();
      assertThatThrownBy(prompt::get).hasCauseInstanceOf(DeputyException.class);
    }
    assertThat(model.requests("main")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aToolThatChangesThingsIsKeptFromAReadOnlyAgent(boolean concurrent) throws Exception {
    bench.agent("w", "writes: []");
    model.agent("w").calls("Publish", Map.of()).says("r");
    var published = new AtomicBoolean();
    Tool<None> publish =
        new Tool<>() {
          @Override
          public ToolSpec spec() {
            return ToolSpec.of("Publish", "Changes things.", None.class);
          }

          @Override
          public Class<None> input() {
            return None.class;
          }

          @Override
          public Effect effect(None input, ToolContext context) {
            return new Effect.External("", false);
          }

          @Override
          public boolean concurrent() {
            return concurrent;
          }

          @Override
          public ToolResult run(None input, ToolContext context) {
            published.set(true);
            return ToolResult.ok("done");
          }
        };
    bench.delegate(bench.builder().tool(publish).allow("Publish"), "w");
    assertThat(published).isFalse();
    assertThat(model.results("w").getFirst()).startsWith("ERROR");
  }

  @Test
  void aSlowListenerStillHearsARunsEndBeforeTheNextStart() throws Exception {
    var secondBegun = new CountDownLatch(1);
    var ending = new CountDownLatch(1);
    model
        .agent("main")
        .says("one")
        .then(
            unused -> {
              secondBegun.countDown();
              return Script.text("two");
            });
    var order = new CopyOnWriteArrayList<Class<?>>();
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      session.listen(
          event -> {
            if (event instanceof Event.Ended) {
              ending.countDown();
              assertThatCode(secondBegun::await).doesNotThrowAnyException();
            }
            if (event instanceof Event.Started || event instanceof Event.Ended) {
              order.add(event.getClass());
            }
          });
      var unused = session.send("A");
      ending.await();
      session.run("B");
    }
    assertThat(order)
        .containsExactly(
            Event.Started.class, Event.Ended.class, Event.Started.class, Event.Ended.class);
  }

  @Test
  void eventsAccountForSummariesAndSideQuestionsToo() throws Exception {
    Script.Step costly =
        unused ->
            new Reply(List.of(new Block.Words("ok")), Reply.Stop.END, Usage.of(1000, 0, 0, 0));
    model.agent("main").then(costly);
    model.agent("side-question").then(costly);
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      session.run("A");
      session.compact("");
      session.ask("Be brief.", "Why?");
      assertThat(
              bench.events(Event.Replied.class).stream()
                  .mapToLong(event -> event.reply().usage().total())
                  .sum())
          .isEqualTo(session.spent().total())
          .isEqualTo(3000);
    }
  }
}
