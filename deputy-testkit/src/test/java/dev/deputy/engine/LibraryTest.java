package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Host;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.testkit.Script;
import java.io.IOException;
import java.time.Clock;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LibraryTest extends EngineTest {
  enum Level {
    LOW,
    HIGH
  }

  record Risk(
      LocalDate due, Set<Level> levels, Map<Level, Integer> counts, @Nullable Level worst) {}

  record Loop(List<Loop> inner) {}

  @BeforeEach
  void worker() throws IOException {
    bench.agent("w");
  }

  @Test
  void aReportThatTheRecordRejectsGoesBack() throws Exception {
    String report =
        "{\"due\": \"%s\", \"levels\": [\"low\"], \"counts\": {\"high\": 2}, \"worst\": null}";
    model.agent("w").says(report.formatted("03/10/2026")).says(report.formatted("2026-10-03"));
    assertThat(bench.delegate(bench.builder().returns("w", Risk.class), "w").output(Risk.class))
        .isEqualTo(
            new Risk(LocalDate.of(2026, 10, 3), Set.of(Level.LOW), Map.of(Level.HIGH, 2), null));
    assertThatThrownBy(() -> bench.builder().returns("w", Loop.class))
        .hasMessageContaining("cannot contain itself");
  }

  @Test
  void aFailedAssertionInAScriptEndsTheRun() throws Exception {
    model
        .agent("w")
        .then(
            unused -> {
              throw new AssertionError("MINE");
            });
    assertThat(bench.delegate(bench.builder(), "w").cause()).isEqualTo("MINE");
  }

  @Test
  void aListenerMayCloseItsSession() throws Exception {
    model.agent("main").calls("Glob", Map.of("pattern", "*")).then(hangs(new CountDownLatch(1)));
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      session.listen(
          event -> {
            if (event instanceof Event.Answered) {
              session.close();
            }
          });
      assertThat(session.run("Go").status()).isEqualTo(Outcome.Status.STOPPED);
    }
  }

  @Test
  void cancellingOneOfManySessionsLeavesTheOthers() throws Exception {
    var begun = new CountDownLatch(1);
    var stopped = new CountDownLatch(1);
    bench.agent("slow");
    model.agent("slow").then(hangs(begun));
    model
        .agent("w")
        .then(
            unused -> {
              stopped.await();
              return Script.text("r");
            });
    try (Deputy deputy =
        bench
            .builder()
            .listener(
                event -> {
                  if (event instanceof Event.Ended) {
                    stopped.countDown();
                  }
                })
            .build()) {
      List<CompletableFuture<Outcome>> runs = new ArrayList<>();
      for (int n = 0; n < 50; n++) {
        runs.add(deputy.newSession().delegate("w", "x"));
      }
      CompletableFuture<Outcome> slow = deputy.newSession().delegate("slow", "x");
      begun.await();
      slow.cancel(true);
      assertThat(runs).allMatch(run -> run.join().completed());
    }
  }

  @Test
  void nothingIsReadFromHomeUnlessAskedEvenIfItIsARepository() throws Exception {
    bench.write("~/.git/HEAD", "");
    bench.write("~/CLAUDE.md", "PERSONAL");
    bench.write("~/.claude/agents/mine.md", "---\nname: mine\ndescription: PERSONAL\n---\nx");
    model.agent("main").says("ok");
    bench.run(
        bench
            .builder()
            .host(new Host(bench.env(), null, null, Clock.systemUTC()))
            .project(bench.write("~/app/a", "").getParent()),
        "Go");
    assertThat(lastText("main")).doesNotContain("PERSONAL");
  }
}
