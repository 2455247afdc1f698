package dev.deputy.temporal;

import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;
import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.time.Duration;

/** One item of a batch. Each has a workflow of its own, so no history grows with the batch. */
@WorkflowInterface
public interface ItemWorkflow {
  /** Gives what its activity gives. */
  @WorkflowMethod(name = "DeputyItem")
  String run(Ticket ticket, String workers);

  /** One run of an agent. */
  @ActivityInterface
  interface Agents {
    /** Gives the id of its outcome's file, or nothing if the task was withdrawn. */
    @ActivityMethod(name = "RunAgent")
    String run(Ticket ticket);
  }

  /**
   * Leaves every retry to Temporal. An agent goes on from its journal, so one more does no harm.
   */
  final class Logic implements ItemWorkflow {
    @Override
    public String run(Ticket ticket, String workers) {
      return Workflow.newActivityStub(
              Agents.class,
              ActivityOptions.newBuilder()
                  .setTaskQueue(workers)
                  .setStartToCloseTimeout(Duration.ofDays(30))
                  .setHeartbeatTimeout(Duration.ofSeconds(5))
                  .setRetryOptions(
                      RetryOptions.newBuilder()
                          .setInitialInterval(Duration.ofMillis(200))
                          .setMaximumInterval(Duration.ofSeconds(5))
                          .build())
                  .build())
          .run(ticket);
    }
  }
}
