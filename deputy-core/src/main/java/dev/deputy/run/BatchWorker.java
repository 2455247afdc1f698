package dev.deputy.run;

import dev.deputy.batch.Batch;
import dev.deputy.batchrun.BatchRun;
import dev.deputy.batchrun.BatchStep;
import dev.deputy.event.Outcome;
import dev.deputy.event.Tally;
import dev.deputy.model.Usage;
import java.util.concurrent.CompletableFuture;

/**
 * A session as a batch's worker. Its steps share one reading of the agent files, and the batch
 * limits how many run.
 */
record BatchWorker(MainAgent session, Agent main, Batch batch, Runnable onClose)
    implements BatchRun.Worker {
  BatchWorker {
    main.tree.slots.release(Math.max(0, batch.jobs() - main.tree.slots.availablePermits()));
  }

  @Override
  public CompletableFuture<Outcome> run(BatchStep step) throws InterruptedException {
    if (main.interrupter.stopped() != null) {
      return CompletableFuture.completedFuture(
          new Outcome(
              step.agent(),
              null,
              Outcome.Reason.STOPPED,
              "interrupted",
              "",
              null,
              Tally.NONE,
              null,
              0,
              0));
    }
    session.begin();
    // The template alone is the user's words. A row is data.
    main.tree.beginPrompt(batch.task());
    return main.recovery
        .startOnce(
            Children.Order.direct(step.agent(), step.task()), step.agentId(), step.inputModified())
        .outcome();
  }

  @Override
  public Usage spent() {
    return main.tree.spent();
  }

  @Override
  public void close() {
    onClose.run();
  }
}
