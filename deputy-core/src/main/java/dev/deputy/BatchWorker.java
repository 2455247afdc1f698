package dev.deputy;

import dev.deputy.batch.Batch;
import dev.deputy.batchrun.BatchRun;
import dev.deputy.batchrun.BatchStep;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import java.util.concurrent.CompletableFuture;

/**
 * A session as a batch's worker. Its steps share one reading of the agent's file, and the batch
 * limits how many run.
 */
record BatchWorker(Session session, Batch batch, AgentDefinition agent) implements BatchRun.Worker {
  BatchWorker {
    session.live.widenTo(batch.jobs());
    session.live.folder().withdrawTasks();
  }

  @Override
  public CompletableFuture<Outcome> run(BatchStep step) throws InterruptedException {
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
