package dev.deputy.temporal;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.event.Outcome;
import dev.deputy.spi.AgentRunner;
import dev.deputy.spi.AgentTask;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.TaskQueueType;
import io.temporal.api.enums.v1.WorkflowIdConflictPolicy;
import io.temporal.api.taskqueue.v1.TaskQueue;
import io.temporal.api.workflow.v1.PendingActivityInfo;
import io.temporal.api.workflowservice.v1.DescribeTaskQueueRequest;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerFactoryOptions;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A batch's side: starts a workflow for each task, or joins the one that an earlier run left. */
final class Submitter implements AgentRunner {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(2);

  private final WorkflowClient client;
  private final String workers;
  private final Deputy deputy;
  private final TaskFiles.Terms terms;
  private final String termsId = Disk.randomId();
  private final Consumer<String> notices;
  private final WorkerFactory workflows;
  private final Set<String> open = ConcurrentHashMap.newKeySet();
  private final Thread watcher = Thread.ofVirtual().unstarted(this::watch);
  private @Nullable TaskFiles files;

  Submitter(
      WorkflowClient client,
      String workers,
      Deputy deputy,
      JsonNode setup,
      Consumer<String> notices) {
    this.client = client;
    this.workers = workers;
    this.deputy = deputy;
    this.terms = new TaskFiles.Terms(deputy.folder(), deputy.fingerprint(), setup);
    this.notices = notices;
    this.workflows =
        WorkerFactory.newInstance(
            client,
            WorkerFactoryOptions.newBuilder()
                .setWorkflowCacheSize(1100)
                .setMaxWorkflowThreadCount(1200)
                .build());
  }

  /** The first task says which session this is. */
  private synchronized TaskFiles begin(String session) throws IOException {
    if (files == null) {
      files = TaskFiles.of(deputy, session);
      files.write(termsId, terms);
      workflows
          .newWorker(
              queueOf(session),
              WorkerOptions.newBuilder()
                  .setStickyQueueScheduleToStartTimeout(Duration.ofSeconds(2))
                  .build())
          .registerWorkflowImplementationTypes(ItemWorkflow.Logic.class);
      workflows.start();
      watcher.start();
    }
    return files;
  }

  private String queueOf(String session) {
    return workers + "-" + session;
  }

  @Override
  public CompletableFuture<Outcome> start(AgentTask task) {
    TaskFiles shared;
    try {
      shared = begin(task.session());
      shared.write(task.agentId(), new TaskFiles.Order(termsId, task));
    } catch (IOException e) {
      throw new DeputyException("Cannot hand out a task: " + DeputyException.describe(e), e);
    }
    String id = task.session() + "-" + task.agentId();
    var result =
        new CompletableFuture<Outcome>() {
          @Override
          public boolean cancel(boolean interrupt) {
            withdraw(shared, task, id);
            return super.cancel(interrupt);
          }
        };
    Thread.startVirtualThread(
        () -> {
          open.add(id);
          try {
            result.complete(await(shared, task, id));
          } catch (IOException | RuntimeException e) {
            if (shared.has(task.agentId())) {
              result.completeExceptionally(new DeputyException(describe(e), e));
            } else {
              result.cancel(true);
            }
          } finally {
            open.remove(id);
          }
        });
    return result;
  }

  private Outcome await(TaskFiles shared, AgentTask task, String id) throws IOException {
    Optional<Outcome> outcome = Optional.empty();
    // One that an earlier run left may end without an outcome.
    while (outcome.isEmpty()) {
      if (!shared.has(task.agentId())) {
        throw new NoSuchFileException(task.agentId());
      }
      WorkflowStub workflow =
          client.newUntypedWorkflowStub(
              "DeputyItem",
              WorkflowOptions.newBuilder()
                  .setWorkflowId(id)
                  .setTaskQueue(queueOf(task.session()))
                  .setWorkflowIdConflictPolicy(
                      WorkflowIdConflictPolicy.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING)
                  .setDisableEagerExecution(false)
                  .build());
      workflow.start(new Ticket(task.session(), task.agentId()), workers);
      String outcomeId = workflow.getResult(String.class);
      if (!outcomeId.isEmpty()) {
        outcome = shared.read(outcomeId, Outcome.class);
        shared.remove(outcomeId);
      }
    }
    shared.remove(task.agentId());
    return outcome.get();
  }

  /** A worker sees the file go even if the server is out of reach. */
  private void withdraw(TaskFiles shared, AgentTask task, String id) {
    shared.remove(task.agentId());
    try {
      client.newUntypedWorkflowStub(id).terminate("The batch was stopped.");
    } catch (WorkflowException endedOrNotBegun) {
      // Without its file, it does nothing.
    }
  }

  private static String describe(Throwable fault) {
    return Stream.iterate(fault, Objects::nonNull, Throwable::getCause)
        .flatMap(
            cause ->
                cause instanceof ApplicationFailure failure
                    ? Stream.of(failure.getOriginalMessage())
                    : Stream.empty())
        .findFirst()
        .orElseGet(
            () ->
                "Temporal: "
                    + DeputyException.describe(requireNonNullElse(fault.getCause(), fault)));
  }

  /** Says why tasks wait, if that is for want of a worker. */
  private void watch() {
    var service = client.getWorkflowServiceStubs().blockingStub();
    String namespace = client.getOptions().getNamespace();
    while (true) {
      try {
        Thread.sleep(CHECK_EVERY);
        for (String id : open.stream().limit(3).toList()) {
          for (PendingActivityInfo waiting :
              service
                  .describeWorkflowExecution(
                      DescribeWorkflowExecutionRequest.newBuilder()
                          .setNamespace(namespace)
                          .setExecution(WorkflowExecution.newBuilder().setWorkflowId(id))
                          .build())
                  .getPendingActivitiesList()) {
            if (waiting
                .getLastFailure()
                .getApplicationFailureInfo()
                .getType()
                .equals(AgentActivity.REFUSED)) {
              notices.accept(
                  "A worker refuses: "
                      + waiting.getLastFailure().getMessage()
                      + " Its items wait for another.");
            }
          }
        }
        // The server lists a worker for five minutes after its last poll, and one that is idle
        // polls every minute.
        long recently = Instant.now().minusSeconds(75).getEpochSecond();
        if (!open.isEmpty()
            && service
                .describeTaskQueue(
                    DescribeTaskQueueRequest.newBuilder()
                        .setNamespace(namespace)
                        .setTaskQueue(TaskQueue.newBuilder().setName(workers))
                        .setTaskQueueType(TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY)
                        .build())
                .getPollersList()
                .stream()
                .noneMatch(poller -> poller.getLastAccessTime().getSeconds() > recently)) {
          notices.accept(
              "No worker is free yet, so the batch waits. Start one in "
                  + terms.project()
                  + " with: deputy worker --temporal "
                  + client.getWorkflowServiceStubs().getOptions().getTarget());
        }
      } catch (StatusRuntimeException e) {
        if (e.getStatus().getCode() == Status.Code.UNAVAILABLE
            && !Thread.currentThread().isInterrupted()) {
          notices.accept("Temporal is out of reach. The batch waits for it.");
        }
      } catch (InterruptedException closed) {
        return;
      }
    }
  }

  synchronized void close() {
    watcher.interrupt();
    workflows.shutdownNow();
    try {
      if (files != null) {
        for (Path file : Disk.list(files.folder())) {
          Files.deleteIfExists(file);
        }
      }
    } catch (IOException e) {
      notices.accept("Cannot clear the tasks: " + DeputyException.describe(e));
    }
  }
}
