package dev.deputy.batchrun;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.batch.Batch;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One run of a batch: it does the items that are not yet completed, a few at a time. */
public final class BatchRun implements AutoCloseable {
  /** Does steps, in one session and under one budget. */
  public interface Worker extends AutoCloseable {
    /** Never completes exceptionally. A fault that would hit every item throws at once. */
    CompletableFuture<Outcome> run(BatchStep step) throws InterruptedException;

    Usage spent();

    /** Stops the steps under way, and waits for them. */
    @Override
    void close();
  }

  /** This many provider faults in a row mean that the rest would fail too. */
  private static final int MAX_FAULTS = 20;

  private final Batch batch;
  private final JsonNode shape;
  private final String approvals;
  private final Consumer<String> notices;
  private final Items items;
  private final Path out;
  private final Consumer<Batch.Status> listener;
  private Batch.Status status;
  private int faults;

  /**
   * Reads the items.
   *
   * @param shape all that shapes the agent's answers. Progress is kept only while it stays the same
   * @param approvals the rules and mode. An item in which a call was denied is done again when they
   *     change
   */
  public BatchRun(
      Batch batch,
      JsonNode shape,
      String approvals,
      Path cwd,
      Consumer<String> notices,
      Consumer<Batch.Status> listener)
      throws IOException {
    this.batch = batch;
    this.shape = shape;
    this.approvals = Text.sha256(approvals).substring(0, 8);
    this.notices = notices;
    this.listener = listener;
    items = new Items(batch, cwd, notices);
    out = Disk.real(cwd.resolve(batch.out()));
    status = new Batch.Status(0, 0, 0, 0, 0, Usage.NONE, "");
  }

  @Override
  public void close() throws IOException {
    items.close();
  }

  /** The function opens the session of a given id, or starts it. */
  public Batch.Status run(Function<String, Worker> sessions)
      throws IOException, InterruptedException {
    OutputFile.check(out);
    begin(items.count());
    if (Files.exists(out)
        && (!Files.isRegularFile(out)
            || (Files.size(out) > 0 && !Files.exists(Ledger.fileFor(out))))) {
      throw new DeputyException(
          out + " exists, and is not this batch's own output. Move it, or use another --out.");
    }
    try (var ledger = new Ledger(out)) {
      ledger.load(batch.restart());
      String session = sessionOf(ledger);
      try (var output = new OutputFile(out, items.columns(shape.get("schema")), ledger, notices)) {
        try (Worker worker = sessions.apply(session)) {
          work(ledger, output, worker);
        } finally {
          output.replaceWith(taker -> rows(ledger, taker));
        }
      }
      return status();
    }
  }

  private synchronized void begin(int total) {
    status = new Batch.Status(total, 0, 0, 0, 0, Usage.NONE, "");
  }

  private String sessionOf(Ledger ledger) throws IOException {
    String fingerprint = Text.sha256(Json.write(List.of(shape, batch.task())));
    Ledger.Header header = ledger.header();
    if (header == null) {
      header = new Ledger.Header(Ledger.FORMAT, fingerprint, Disk.randomUuid());
      ledger.begin(header);
    } else if (!header.fingerprint().equals(fingerprint)) {
      throw new DeputyException(
          "The agent, its model or the task has changed since "
              + out
              + " was begun. Use another --out, or --restart to do every item again.");
    }
    return header.session();
  }

  private void work(Ledger ledger, OutputFile live, Worker worker)
      throws IOException, InterruptedException {
    var free = new Semaphore(batch.jobs());
    try (Stream<Item> all = items.stream()) {
      for (Iterator<Item> rest = all.iterator(); rest.hasNext(); ) {
        Item item = rest.next();
        Ledger.Line last = ledger.latest(item.key());
        String before = item.stamp();
        if (last != null
            && last.outcome().completed()
            && last.stamp().equals(before)
            && (last.outcome().tally().denied().isEmpty() || last.approvals().equals(approvals))) {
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
        var unused =
            start(item, id, worker)
                .thenAccept(
                    outcome -> {
                      try {
                        // A change that the agent cannot have made means that its answer is already
                        // out of date.
                        boolean mayHaveEdited =
                            outcome.tally().opaque() > 0
                                || outcome.tally().changed().contains(item.label().asString());
                        ledger.add(
                            new Ledger.Line(
                                item.key(),
                                mayHaveEdited ? item.stamp() : before,
                                approvals,
                                id,
                                outcome));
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
          Outcome.failure(batch.agent(), DeputyException.describe(e)));
    }
    return task.isBlank()
        ? CompletableFuture.completedFuture(Outcome.failure(batch.agent(), "Its task is empty."))
        : worker.run(new BatchStep(batch.agent(), task, id, item.modified()));
  }

  private synchronized void count(Outcome outcome, boolean kept, Usage spent) {
    status =
        new Batch.Status(
            status.total(),
            status.completed() + (outcome.completed() ? 1 : 0),
            status.kept() + (kept ? 1 : 0),
            status.failed() + (outcome.completed() ? 0 : 1),
            status.denied() + (outcome.tally().denied().isEmpty() ? 0 : 1),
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

  private synchronized void discount(Item changed) {
    notices.accept(changed.key() + " has changed since it was read.");
    status =
        new Batch.Status(
            status.total(),
            Math.max(0, status.completed() - 1),
            status.kept(),
            status.failed() + 1,
            status.denied(),
            status.spent(),
            status.halt());
  }

  private synchronized void halt(String why) {
    status =
        new Batch.Status(
            status.total(),
            status.completed(),
            status.kept(),
            status.failed(),
            status.denied(),
            status.spent(),
            status.halt().isEmpty() ? why : status.halt());
  }

  private synchronized Batch.Status status() {
    return status;
  }

  /** Rows are written as they end, and finally put in the items' order. */
  private void rows(Ledger ledger, OutputFile.Taker taker) throws IOException {
    int written = 0;
    try (Stream<Item> all = items.stream()) {
      for (Iterator<Item> rest = all.iterator(); rest.hasNext(); ) {
        Item item = rest.next();
        Ledger.Line line = ledger.latest(item.key());
        if (line != null) {
          boolean stale = line.outcome().completed() && !line.stamp().equals(item.stamp());
          taker.take(
              Results.row(
                  item,
                  stale
                      ? Outcome.failure(batch.agent(), "The file has changed since it was read.")
                      : line.outcome()));
          written++;
          if (stale) {
            discount(item);
          }
        }
      }
    }
    if (written < ledger.items()) {
      notices.accept(
          out
              + " leaves out "
              + Text.count(ledger.items() - written, "earlier result")
              + " whose item is no longer in the input. They come back if the item does.");
    }
  }
}
