package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.SessionOptions;
import dev.deputy.base.DeputyException;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.stored.AgentRecord;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.Workbench;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded commands from several threads at a running tree. {@code -Dstress.runs=10000} makes it a
 * soak test.
 */
class RandomCommandsTest {
  record None() {}

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("stress.runs", 60));
  }

  @AutoClose private final Workbench bench = new Workbench();
  private final List<Event> events = new CopyOnWriteArrayList<>();
  private final Map<String, CompletableFuture<Outcome>> prompts = new ConcurrentHashMap<>();
  private final Queue<CompletableFuture<Outcome>> others = new ConcurrentLinkedQueue<>();
  private final AtomicInteger numbers = new AtomicInteger();
  private final AtomicInteger steps = new AtomicInteger();

  @ParameterizedTest
  @MethodSource("seeds")
  void theSessionStaysWhole(int seed) throws Exception {
    var random = new Random(seed);
    script(new Random(random.nextLong()));
    String id;
    try (Deputy deputy = builder().build()) {
      Session session = deputy.newSession(new SessionOptions().answerLater()).listen(events::add);
      id = session.id();
      session.listen(
          event -> {
            if (event instanceof Event.Approval question && event.header().sequence() % 3 > 0) {
              refusable(() -> session.answer(question.id(), Decision.allow()));
            }
          });
      prompts.put("PROMPT-0.", session.send("PROMPT-0."));
      List<FutureTask<Boolean>> callers =
          random
              .longs(3)
              .mapToObj(own -> new FutureTask<>(() -> call(session, new Random(own)), true))
              .toList();
      callers.forEach(Thread::startVirtualThread);
      callers.getFirst().get();
      if (random.nextBoolean()) {
        session.close();
      } else {
        session.suspend(Duration.ofMillis(random.nextInt(3)));
      }
      int stepsAtClose = steps.get();
      int eventsAtClose = events.size();
      for (FutureTask<Boolean> caller : callers) {
        caller.get();
      }
      Stream.concat(prompts.values().stream(), others.stream()).forEach(CompletableFuture::join);
      assertThat(steps).as("requests and calls after the close").hasValue(stepsAtClose);
      assertThat(events).as("events after the close").hasSize(eventsAtClose);
    }
    checkEventsPairUp();
    try (Deputy deputy = builder().allow("Pay").build();
        Session session = deputy.resume(id)) {
      if (session.isUnfinished()) {
        session.run("");
      }
      assertThat(session.run("Finish").cause()).isEmpty();
      checkJournals(deputy, session);
    }
    assertThat(bench.events(Event.Replied.class))
        .extracting(Event.Replied::failure)
        .noneMatch(failure -> failure.contains("malformed"));
    assertThat(bench.events(Event.Ended.class))
        .extracting(Event.Ended::outcome)
        .noneMatch(outcome -> outcome.status() == Outcome.Status.FAILED);
  }

  private DeputyBuilder builder() {
    return bench
        .builder()
        .tool(Tool.of("Pay", "Pays.", None.class, unused -> steps.incrementAndGet()));
  }

  /**
   * Each reply is a coin toss, weighted so that trees stay small. Each report has a number of its
   * own.
   */
  private void script(Random random) throws IOException {
    bench.agent("w");
    bench.agent("leaf", "tools: Pay, Glob");
    for (String agent : List.of("main", "w", "leaf", "fork")) {
      bench
          .model()
          .agent(agent)
          .then(
              request -> {
                steps.incrementAndGet();
                dawdle(random);
                String child = agent.equals("main") ? "w" : "leaf";
                if (request.messages().getLast().text().contains("about to be replaced")) {
                  return Script.text("GIST");
                }
                return switch (random.nextInt(agent.equals("leaf") ? 2 : 0, 9)) {
                  case 0 ->
                      Script.reply(
                          Script.delegation(child, "task " + numbers.incrementAndGet(), true));
                  case 1 ->
                      Script.reply(
                          Script.delegation(child, "task " + numbers.incrementAndGet(), false),
                          Script.call("Pay", Map.of()));
                  case 2 -> Script.reply(Script.call("Pay", Map.of()));
                  default -> Script.text("REPORT-" + numbers.incrementAndGet() + ".");
                };
              });
    }
  }

  /** Varies who gets there first. Nothing depends on how long it takes. */
  private static void dawdle(Random random) {
    java.util.concurrent.locks.LockSupport.parkNanos(random.nextInt(3_000_000));
  }

  private void call(Session session, Random random) {
    for (int count = 0; count < 10; count++) {
      dawdle(random);
      List<String> ids = events.stream().map(event -> event.agent().id()).distinct().toList();
      String agent = ids.isEmpty() ? "main" : ids.get(random.nextInt(ids.size()));
      String prompt = "PROMPT-" + numbers.incrementAndGet() + ".";
      refusable(
          () -> {
            switch (random.nextInt(12)) {
              case 0 -> session.stop();
              case 1 -> session.interrupt();
              case 2 -> session.stop(agent);
              case 3 -> session.message(agent, "Go on");
              case 4 -> session.compact("");
              case 5 -> others.add(session.fork("Look " + numbers.incrementAndGet()));
              case 6 -> others.add(session.delegate("w", "Work " + numbers.incrementAndGet()));
              case 7 ->
                  session.mode(
                      random.nextBoolean() ? PermissionMode.DEFAULT : PermissionMode.ACCEPT_EDITS);
              case 8 ->
                  session
                      .questions()
                      .forEach(question -> session.answer(question.id(), Decision.deny("no")));
              default -> prompts.put(prompt, session.send(prompt));
            }
            return true;
          });
    }
  }

  /** A clear refusal is an answer too. Any other exception fails the test. */
  private static void refusable(Callable<?> command) {
    try {
      command.call();
    } catch (DeputyException refusal) {
      assertThat(refusal.getMessage()).isNotBlank();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  private void checkEventsPairUp() {
    assertThat(events)
        .extracting(event -> event.header().sequence())
        .isSorted()
        .doesNotHaveDuplicates();
    Map<String, Integer> open = new HashMap<>();
    for (Event event : events) {
      Map.Entry<String, Integer> change =
          switch (event) {
            case Event.Started unused -> Map.entry("run", 1);
            case Event.Ended unused -> Map.entry("run", -1);
            case Event.Thinking thinking -> Map.entry(thinking.purpose().name(), 1);
            case Event.Replied replied -> Map.entry(replied.purpose().name(), -1);
            case Event.Calling calling -> Map.entry(calling.call().id(), 1);
            case Event.Answered answered -> Map.entry(answered.call().id(), -1);
            case Event.Approval question -> Map.entry(question.id(), 1);
            case Event.Decided decided -> Map.entry(decided.id(), -1);
            default -> Map.entry("other", 0);
          };
      assertThat(
              open.merge(
                  event.agent().id() + " " + change.getKey(), change.getValue(), Integer::sum))
          .as("open at %s", event)
          .isBetween(0, 1);
    }
    assertThat(open).allSatisfy((what, count) -> assertThat(count).as(what).isZero());
  }

  private void checkJournals(Deputy deputy, Session session) {
    AgentRecord main = deputy.sessions().read(session.folder()).orElseThrow();
    String toldToMain = told(deputy, main);
    prompts.forEach(
        (prompt, result) -> {
          if (result.join().completed()) {
            assertThat(toldToMain).containsOnlyOnce(prompt);
            assertThat(bench.model().requests("main"))
                .as(prompt)
                .anyMatch(request -> request.text().contains(prompt));
          }
        });
    main.tree()
        .forEach(
            parent -> {
              String told = told(deputy, parent);
              for (AgentRecord child : parent.children()) {
                // The program's own delegations, and all below a stopped agent, report to no model.
                boolean owed =
                    child.info().callId() != null
                        && !parent.unfinished()
                        && parent.outcomes().stream().allMatch(Outcome::completed);
                child.outcomes().stream()
                    .filter(Outcome::completed)
                    .forEach(
                        outcome ->
                            assertThat(EngineTest.occurrences(told, outcome.report()))
                                .as(outcome.report())
                                .isBetween(owed ? 1L : 0L, 1L));
              }
            });
  }

  private static String told(Deputy deputy, AgentRecord agent) {
    var told = new StringBuilder();
    deputy
        .sessions()
        .readSteps(
            agent.journal(),
            step ->
                told.append(
                    step.kind() == dev.deputy.stored.Step.Kind.SAID
                            || step.kind() == dev.deputy.stored.Step.Kind.END
                        ? ""
                        : step.text()));
    return told.toString();
  }
}
