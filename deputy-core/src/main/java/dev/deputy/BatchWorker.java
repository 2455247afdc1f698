package dev.deputy;

import dev.deputy.batch.Batch;
import dev.deputy.batchrun.BatchRun;
import dev.deputy.batchrun.BatchStep;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * A session as a batch's worker. Its steps share one reading of the agent's file, and the batch
 * limits how many run.
 */
record BatchWorker(
    Session session,
    Batch batch,
    AgentDefinition agent,
    Consumer<String> notices,
    AtomicBoolean begun)
    implements BatchRun.Worker {
  BatchWorker(Session session, Batch batch, AgentDefinition agent, Consumer<String> notices) {
    this(session, batch, agent, notices, new AtomicBoolean());
    session.live.widenTo(batch.jobs());
  }

  @Override
  public CompletableFuture<Outcome> run(BatchStep step) throws InterruptedException {
    if (!begun.getAndSet(true)) {
      session
          .live
          .folder()
          .withdrawTasks(
              () ->
                  notices.accept("Waiting for any workers that are still at this batch's items."));
    }
    return session.live.startOnce(
        agent, batch.task(), step.task(), step.agentId(), step.inputModified());
  }

  @Override
  public Usage spent() {
    return session.spent();
  }

  @Override
  public void close() {
    session.close();
  }
}
