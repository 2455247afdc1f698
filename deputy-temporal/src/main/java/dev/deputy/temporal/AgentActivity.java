package dev.deputy.temporal;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.event.Outcome;
import dev.deputy.spi.AgentTask;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.failure.ApplicationFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * A worker's side: runs one agent for each activity, until it ends or is no longer this worker's.
 */
final class AgentActivity implements ItemWorkflow.Agents {
  /** The type of the failure with which a worker passes a task on to others. */
  static final String REFUSED = "Refused";

  private static final Duration TICK = Duration.ofMillis(200);

  /** Each heartbeat is a write to Temporal's database, which a short item can do without. */
  private static final Duration QUIET = Duration.ofSeconds(2);

  private static final Duration GRACE = Duration.ofSeconds(5);
  private static final Duration IDLE = Duration.ofMinutes(10);

  /** The {@code Deputy} for one run of a batch. */
  private static final class Engine {
    final Deputy deputy;
    volatile long usedAt = System.nanoTime();

    Engine(Deputy deputy) {
      this.deputy = deputy;
    }
  }

  private final Deputy home;
  private final Function<JsonNode, Deputy> builds;
  private final Consumer<String> notices;
  private final Map<String, TaskFiles> sessions = new ConcurrentHashMap<>();
  private final Map<String, Engine> engines = new ConcurrentHashMap<>();
  private volatile boolean leaving;

  AgentActivity(Deputy home, Function<JsonNode, Deputy> builds, Consumer<String> notices) {
    this.home = home;
    this.builds = builds;
    this.notices = notices;
  }

  @Override
  public String run(Ticket ticket) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    try {
      TaskFiles files;
      TaskFiles.Order order;
      Engine engine;
      try {
        files = sessions.computeIfAbsent(ticket.session(), this::filesOf);
        order = files.read(ticket.agent(), TaskFiles.Order.class).orElse(null);
        TaskFiles.Terms terms =
            order == null ? null : files.read(order.terms(), TaskFiles.Terms.class).orElse(null);
        if (order == null || terms == null) {
          return "";
        }
        engine = engineFor(order.terms(), terms);
      } catch (IOException | DeputyException e) {
        notices.accept("This worker refuses a batch: " + DeputyException.describe(e));
        throw ApplicationFailure.newFailure(DeputyException.describe(e), REFUSED);
      }
      Runnable heartbeat =
          () -> {
            if (Math.abs(System.currentTimeMillis() - context.getInfo().getStartedTimestamp())
                > QUIET.toMillis()) {
              context.heartbeat(null);
            }
          };
      // A worker that was frozen wakes to tasks that have long gone to others, and must not take
      // them back.
      heartbeat.run();
      return finish(
          start(engine.deputy, order.task()),
          files,
          ticket,
          () -> {
            engine.usedAt = System.nanoTime();
            heartbeat.run();
          });
    } catch (IOException | InterruptedException | ExecutionException e) {
      throw Activity.wrap(e);
    }
  }

  /** A fault in starting would hit every item, so it ends the batch as it does a local one. */
  private CompletableFuture<Outcome> start(Deputy deputy, AgentTask task)
      throws InterruptedException {
    try {
      return deputy.start(task);
    } catch (DeputyException e) {
      throw leaving
          ? e
          : ApplicationFailure.newNonRetryableFailure(DeputyException.describe(e), "CannotStart");
    }
  }

  /**
   * @param heartbeat throws once the activity has timed out or been called off
   */
  private String finish(
      CompletableFuture<Outcome> run, TaskFiles files, Ticket ticket, Runnable heartbeat)
      throws IOException, InterruptedException, ExecutionException {
    try {
      while (files.touch(ticket.agent())) {
        try {
          Outcome outcome = run.get(TICK.toMillis(), TimeUnit.MILLISECONDS);
          if (leaving && outcome.reason() == Outcome.Reason.STOPPED) {
            throw new InterruptedException("The worker is leaving.");
          }
          String id = Disk.randomId();
          files.write(id, outcome);
          return id;
        } catch (TimeoutException stillAtWork) {
          heartbeat.run();
        }
      }
      return "";
    } finally {
      run.cancel(true);
    }
  }

  private TaskFiles filesOf(String session) {
    try {
      return TaskFiles.of(home, session);
    } catch (DeputyException e) {
      throw new DeputyException(
          "it cannot see the batch's session. Give both the same DEPUTY_HOME, on a disk that they share.",
          e);
    }
  }

  private Engine engineFor(String id, TaskFiles.Terms terms) {
    if (!terms.project().equals(home.folder())) {
      throw new DeputyException(
          "it works in the project "
              + home.folder()
              + ", and the batch in a different project, "
              + terms.project()
              + ". Start it there, or give each project its own TEMPORAL_TASK_QUEUE.");
    }
    engines.forEach(
        (other, engine) -> {
          if (!other.equals(id)
              && System.nanoTime() - engine.usedAt > IDLE.toNanos()
              && engines.remove(other, engine)) {
            engine.deputy.close();
          }
        });
    Engine engine =
        engines.computeIfAbsent(
            id,
            unused -> {
              Deputy built = builds.apply(terms.setup());
              if (!built.fingerprint().equals(terms.fingerprint())) {
                built.close();
                throw new DeputyException(
                    "its project has different agents, settings or trust from those that the batch began with. Make them the same, and run the batch again.");
              }
              return new Engine(built);
            });
    engine.usedAt = System.nanoTime();
    return engine;
  }

  /** Calls that are running may finish, so that the next worker knows their outcome. */
  void suspend() {
    leaving = true;
    engines.values().forEach(engine -> engine.deputy.suspend(GRACE));
  }
}
