package dev.deputy.batch;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.Outcome;
import dev.deputy.journal.SessionStore;
import dev.deputy.model.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a batch: it does the items that are not yet completed, a few at a time. */
public final class BatchRun {
  /** Does steps, in one session and under one budget. */
  public interface Worker extends AutoCloseable {
    /** Never completes exceptionally. A fault that would hit every item throws at once. */
    CompletableFuture<Outcome> run(Step step) throws InterruptedException;

    Usage spent();

    /** Stops the steps under way, and waits for them. */
    @Override
    void close();
  }

  /** This many provider faults in a row mean that the rest would fail too. */
  private static final int MAX_FAULTS = 20;

  private final Batch batch;
  private final AgentDefinition agent;
  private final Items items;
  private final Path out;
  private final Consumer<Batch.Status> listener;
  private Batch.Status status;
  private int faults;

  public BatchRun(
      Batch batch,
      AgentDefinition agent,
      Path cwd,
      Consumer<String> notices,
      Consumer<Batch.Status> listener)
      throws IOException {
    this.batch = batch;
    this.agent = agent;
    this.listener = listener;
    items = new Items(batch, cwd, notices);
    out = Disk.real(cwd.resolve(batch.out()));
    status = new Batch.Status(items.count(), 0, 0, 0, Usage.NONE, "");
  }

  /** The function opens the session of a given id, or starts it. */
  public Batch.Status run(Function<String, Worker> sessions)
      throws IOException, InterruptedException {
    if (Files.exists(out)
        && (!Files.isRegularFile(out)
            || (Files.size(out) > 0 && !Files.exists(Ledger.fileFor(out))))) {
      throw new DeputyException(
          out + " exists, and is not this batch's own output. Move it, or use another --out.");
    }
    try (var ledger = new Ledger(out)) {
      ledger.load(batch.restart());
      String session = sessionOf(ledger);

      try (Results live = results(out);
          Worker worker = sessions.apply(session)) {
        work(ledger, live, worker);
      } finally {
        rewrite(ledger);
      }
      return status();
    }
  }

  private String sessionOf(Ledger ledger) throws IOException {
    // Only what shapes the answer counts, so that raising a limit keeps the progress.
    String fingerprint =
        Text.sha256(
            Json.write(
                Json.object(
                    "agent",
                    agent.name(),
                    "task",
                    batch.task(),
                    "prompt",
                    agent.prompt(),
                    "model",
                    agent.model(),
                    "tools",
                    agent.tools(),
                    "skills",
                    agent.skills(),
                    "schema",
                    agent.outputSchema())));
    Ledger.Header header = ledger.header();
    if (header == null) {
      header = new Ledger.Header(Ledger.FORMAT, fingerprint, SessionStore.newId());
      ledger.begin(header);
    } else if (!header.fingerprint().equals(fingerprint)) {
      throw new DeputyException(
          "The agent or the task has changed since "
              + out
              + " was begun. Use another --out, or --restart to do every item again.");
    }
    return header.session();
  }

  private void work(Ledger ledger, Results live, Worker worker)
      throws IOException, InterruptedException {
    var free = new Semaphore(batch.jobs());
    try (Stream<Item> all = items.stream()) {
      for (Iterator<Item> rest = all.iterator(); rest.hasNext(); ) {
        Item item = rest.next();
        Ledger.Line last = ledger.latest(item.key());
        if (last != null && last.outcome().completed() && last.stamp().equals(item.stamp())) {
          live.add(item, last.outcome());
          count(last.outcome(), true, worker.spent());
          continue;
        }
        free.acquire();
        if (!status().halt().isEmpty()) {
          free.release();
          continue;
        }
        String id = agentId(item, last);
        var _ =
            start(item, id, worker)
                .thenAccept(
                    outcome -> {
                      try {
                        ledger.add(new Ledger.Line(item.key(), item.stamp(), id, outcome));
                        live.add(item, outcome);
                        count(outcome, false, worker.spent());
                      } catch (IOException e) {
                        halt(DeputyException.describe(e));
                      } finally {
                        free.release();
                      }
                    });
      }
      free.acquire(batch.jobs());
    }
  }

  /**
   * An item that was cut short goes on as the same agent, so that no side effect is repeated. Any
   * other starts afresh.
   */
  private static String agentId(Item item, Ledger.@Nullable Line last) {
    return last != null && last.outcome().wasCutShort()
        ? last.agentId()
        : "a" + Text.sha256(item.key() + (last == null ? "" : last.agentId())).substring(0, 12);
  }

  private CompletableFuture<Outcome> start(Item item, String id, Worker worker)
      throws InterruptedException {
    String task;
    try {
      task = item.fill(batch.task());
    } catch (DeputyException e) {
      return CompletableFuture.completedFuture(
          Outcome.failure(agent.name(), DeputyException.describe(e)));
    }
    return task.isBlank()
        ? CompletableFuture.completedFuture(Outcome.failure(agent.name(), "Its task is empty."))
        : worker.run(new Step(agent.name(), task, id));
  }

  private synchronized void count(Outcome outcome, boolean kept, Usage spent) {
    status =
        new Batch.Status(
            status.total(),
            status.completed() + (outcome.completed() ? 1 : 0),
            status.kept() + (kept ? 1 : 0),
            status.failed() + (outcome.completed() ? 0 : 1),
            spent,
            status.halt());
    faults = outcome.reason() == Outcome.Reason.API_ERROR ? faults + 1 : kept ? faults : 0;
    if (faults >= MAX_FAULTS
        || outcome.reason() == Outcome.Reason.STOPPED
        || (outcome.reason() == Outcome.Reason.BUDGET && outcome.turns() == 0)) {
      halt(outcome.cause());
    }
    listener.accept(status);
  }

  private synchronized void halt(String why) {
    status =
        new Batch.Status(
            status.total(),
            status.completed(),
            status.kept(),
            status.failed(),
            status.spent(),
            status.halt().isEmpty() ? why : status.halt());
  }

  private synchronized Batch.Status status() {
    return status;
  }

  /** Rows are written as they end, and finally put in the items' order. */
  private void rewrite(Ledger ledger) throws IOException {
    Path draft = out.resolveSibling(".deputy-" + Disk.randomId() + ".tmp");
    try {
      try (Results sorted = results(draft);
          Stream<Item> all = items.stream()) {
        for (Iterator<Item> rest = all.iterator(); rest.hasNext(); ) {
          Item item = rest.next();
          Ledger.Line line = ledger.latest(item.key());
          if (line != null && (!line.outcome().completed() || line.stamp().equals(item.stamp()))) {
            sorted.add(item, line.outcome());
          }
        }
      }
      if (Files.exists(out)) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(out));
      }
      Files.move(draft, out, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private Results results(Path file) throws IOException {
    try (Stream<Item> all = items.stream()) {
      List<String> inputs =
          all.limit(100)
              .filter(item -> item.file() == null && item.fault().isEmpty())
              .flatMap(item -> item.values().propertyNames().stream())
              .distinct()
              .toList();
      return new Results(
          file, Disk.name(out).matches("(?i).*\\.csv"), inputs, agent.outputSchema());
    }
  }
}
