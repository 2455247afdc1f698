package dev.deputy;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.batch.Batch;
import dev.deputy.batchrun.BatchRun;
import dev.deputy.batchrun.BatchStep;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import dev.deputy.spi.AgentRunner;
import dev.deputy.spi.AgentTask;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Hands a batch's steps to a runner. They share one budget, wherever they run. */
final class RemoteBatchWorker implements BatchRun.Worker {
  private final Session session;
  private final Batch batch;
  private final AgentDefinition agent;
  private final AgentRunner runner;
  private final String pool = Disk.randomId();
  private final Map<String, CompletableFuture<Outcome>> running = new ConcurrentHashMap<>();

  RemoteBatchWorker(Session session, Batch batch, AgentDefinition agent, AgentRunner runner) {
    this.session = session;
    this.batch = batch;
    this.agent = agent;
    this.runner = runner;
    session.live.whenClosing(this::cancelAll);
  }

  /**
   * A step that the runner loses counts as stopped, so the batch halts, and it goes on from its
   * journal next time.
   */
  @Override
  public CompletableFuture<Outcome> run(BatchStep step) throws InterruptedException {
    AgentTask task;
    try {
      task =
          session.live.task(
              agent, batch.task(), step.task(), step.agentId(), step.inputModified(), pool);
    } catch (DeputyException e) {
      if (!session.live.isClosing()) {
        throw e;
      }
      return CompletableFuture.completedFuture(Outcome.stopped(agent.name(), "interrupted"));
    }
    CompletableFuture<Outcome> run = runner.start(task);
    running.put(step.agentId(), run);
    if (session.live.isClosing()) {
      run.cancel(true);
    }
    return run.handle(
        (outcome, fault) -> {
          running.remove(step.agentId());
          return fault == null
              ? outcome
              : Outcome.stopped(
                  agent.name(),
                  run.isCancelled()
                      ? "interrupted"
                      : DeputyException.describe(
                          fault instanceof CompletionException
                              ? requireNonNull(fault.getCause())
                              : fault));
        });
  }

  private void cancelAll() {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      running.values().forEach(run -> threads.execute(() -> run.cancel(true)));
    }
  }

  @Override
  public Usage spent() {
    return session.spent().plus(session.live.folder().spending(pool).total());
  }

  @Override
  public void close() {
    session.close();
  }
}
