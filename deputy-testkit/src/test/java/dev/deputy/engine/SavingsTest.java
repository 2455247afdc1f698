package dev.deputy.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.testkit.ModelServer;
import dev.deputy.testkit.Script;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fewer tokens, and never at the price of what the model needs. */
class SavingsTest extends EngineTest {
  private static final String LONG =
      IntStream.rangeClosed(1, 600)
          .mapToObj(n -> "this is the line number " + n + "\n")
          .collect(joining());

  @Test
  void aSecondReadGivesOnlyWhatChangedAndTheWholeOnRequest() throws Exception {
    bench.write("a.txt", LONG);
    model
        .agent("main")
        .calls("Read", file("a.txt"))
        .calls("Read", file("a.txt"))
        .calls(
            "Edit",
            Map.of("file_path", "a.txt", "old_string", "number 50\n", "new_string", "A\nB\n"))
        .calls("Read", file("a.txt"))
        .calls("Read", Map.of("file_path", "a.txt", "offset", 1))
        .says("ok");
    bench.run(bypassing(), "Go");

    List<String> results = model.results("main");
    assertThat(results.get(1)).startsWith("[It is unchanged");
    assertThat(results.get(3))
        .contains(
            "-\tthis is the line number 50\n+50\tthis is the line A\n+51\tB\n52\tthis is the line number 51",
            "601 lines")
        .doesNotContain("number 99");
    assertThat(results.get(4)).contains("number 99");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatACompactionOrARewindDroppedIsSentAgain(boolean compacts) throws Exception {
    bench.write("a.txt", LONG);
    model
        .agent("main")
        .then(
            request ->
                request.messages().getLast().results().isEmpty()
                        && !request.messages().getLast().text().contains("about to be replaced")
                    ? Script.reply(Script.call("Read", file("a.txt")))
                    : Script.text("ok"));
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      session.run("One");
      assertThat(
              compacts
                  ? session.compact("")
                  : session.rewind(session.checkpoints().getFirst(), false).isEmpty())
          .isTrue();
      session.run("Two");
    }
    assertThat(model.results("main")).singleElement().asString().contains("number 99");
  }

  @Test
  void noiseIsFoldedAndTheExactOutputKept() throws Exception {
    model
        .agent("main")
        .calls(
            "Bash",
            command(
                "printf '\\r\\e[36mfetch %d%%\\e[0m' {1..100}; printf '\\rFAIL\\n'; yes 'warning: old' | head -50; printf 'a;1;5%%\\rb;2;5%%\\rc;3;6%%\\r1\\r2\\r3\\r4\\n'"))
        .says("ok");
    bench.run(bypassing(), "Go");

    String result = model.results("main").getFirst();
    assertThat(result)
        .startsWith(
            "fetch 100%\nFAIL [redrawn 101 times]\nwarning: old\n[That line comes 50 times in a row]\na;1;5%\rb;2;5%\rc;3;6%\r1\r2\r3\r4");
    assertThat(Path.of(result.replaceFirst("(?s).* is in (\\S+)]", "$1")))
        .content()
        .contains("\033[36mfetch 57%");
  }

  @Test
  void aLongRosterIsBriefAndADescriptionComesOnRequest() throws Exception {
    for (int n = 0; n < 100; n++) {
      bench.write(
          ".claude/agents/a" + n + ".md",
          "---\nname: a"
              + n
              + "\ndescription: Knows field "
              + n
              + ". "
              + "More words. ".repeat(60)
              + "LAST-WORDS\n---\nBody");
    }
    model.agent("main").delegates("a99", "?").says("ok");
    run();

    assertThat(model.requests("main").getFirst().text())
        .contains("a99: Knows field 99.")
        .doesNotContain("LAST-WORDS");
    assertThat(model.results("main").getFirst()).endsWith("LAST-WORDS");
    assertThat(model.requests("a99")).isEmpty();
  }

  private DeputyBuilder served(ModelServer server, String more) {
    bench.env().putAll(server.environment());
    return Deputy.builder()
        .host(bench.host())
        .project(bench.project())
        .settings("{\"providers\": {\"anthropic\": {" + more + "}}}");
  }

  @Test
  void siblingsWaitForTheFirstResponse() throws Exception {
    bench.agent("w");
    var inFlight = new AtomicInteger();
    var arrivals = new ConcurrentLinkedQueue<Integer>();
    var second = new CountDownLatch(2);
    model
        .agent("main")
        .then(
            unused ->
                Script.reply(
                    Script.delegation("w", "a", false), Script.delegation("w", "b", false)))
        .says("ok");
    model
        .agent("w")
        .then(
            unused -> {
              arrivals.add(inFlight.incrementAndGet());
              second.countDown();
              second.await(300, TimeUnit.MILLISECONDS);
              inFlight.decrementAndGet();
              return Script.text("r");
            });
    try (var server = new ModelServer(model)) {
      bench.run(served(server, ""), "Go");
    }
    assertThat(arrivals).containsExactly(1, 1);
  }

  @Test
  void aWaitingParentsCacheIsKeptAliveUntilThatStopsPaying() throws Exception {
    bench.agent("w");
    bench.write("CLAUDE.md", LONG);
    var touches = new CountDownLatch(3);
    var seen = new AtomicInteger();
    model.agent("main").delegates("w", "x").says("ok");
    model
        .agent("w")
        .then(
            unused -> {
              touches.await();
              new CountDownLatch(1).await(300, TimeUnit.MILLISECONDS);
              return Script.text("r");
            });
    try (var server = new ModelServer(model)) {
      server.onRequest(
          body -> {
            if (body.path("max_tokens").asInt() == 1) {
              seen.incrementAndGet();
              touches.countDown();
            }
          });
      var spent = new AtomicReference<>(Usage.NONE);
      Outcome outcome =
          bench.run(
              served(
                      server,
                      "\"cacheSeconds\": 0.05, \"prices\": {\"input\": 4, \"output\": 4, \"cacheRead\": 1, \"cacheWrite\": 4}")
                  .listener(
                      event ->
                          spent.accumulateAndGet(
                              event instanceof Event.Replied replied
                                  ? replied.reply().usage()
                                  : Usage.NONE,
                              Usage::plus)),
              "Go");

      assertThat(seen).hasValue(3);
      assertThat(outcome.tally().usage().total()).isEqualTo(spent.get().total());
      assertThat(outcome.turns()).isEqualTo(2);
    }
  }

  @Test
  void aHugeHistoryIsCompactedOnceItHasBeenCarriedForLong() throws Exception {
    var turn = new AtomicInteger();
    model
        .contextWindow(1_000_000)
        .prices(new Prices(2, 10, 0.1, 2.5))
        .agent("main")
        .then(
            request -> {
              boolean summary =
                  request.messages().getLast().text().contains("about to be replaced");
              return summary || request.text().contains("SUMMARY-AT")
                  ? Script.text("SUMMARY-AT " + turn.get())
                  : new Reply(
                      List.of(Script.call("Glob", Map.of("pattern", "x" + turn.incrementAndGet()))),
                      Reply.Stop.END,
                      Usage.of(0, 10, 300_000, 0));
            });

    Outcome outcome = run();
    assertThat(outcome.report()).isEqualTo("SUMMARY-AT 25");
    assertThat(outcome.tally().usage().savedUsd())
        .isCloseTo(25 * 0.3 * 1.9, org.assertj.core.api.Assertions.within(1e-6));
  }
}
