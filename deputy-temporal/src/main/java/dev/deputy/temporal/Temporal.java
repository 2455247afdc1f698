package dev.deputy.temporal;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.Cluster;
import dev.deputy.Deputy;
import dev.deputy.base.Host;
import dev.deputy.spi.AgentRunner;
import io.temporal.client.WorkflowClient;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * A Temporal cluster. Workers take only activities; a batch runs its items' workflows itself, so a
 * worker that dies holds up nothing but its own agents.
 */
public final class Temporal implements Cluster {
  /** How the command line finds this module. */
  public static final class Connector implements Cluster.Factory {
    @Override
    public Cluster connect(String address, Host host, Consumer<String> notices)
        throws InterruptedException {
      return Temporal.connect(address, host, notices);
    }
  }

  private final WorkflowClient client;
  private final String queue;
  private final Consumer<String> notices;
  private final Deque<Runnable> endings = new ConcurrentLinkedDeque<>();

  private Temporal(WorkflowClient client, String queue, Consumer<String> notices) {
    this.client = client;
    this.queue = queue;
    Set<String> said = ConcurrentHashMap.newKeySet();
    this.notices =
        text -> {
          if (said.add(text)) {
            notices.accept(text);
          }
        };
  }

  /**
   * Waits until the server at {@code HOST:PORT} answers. The host's {@code TEMPORAL_} variables
   * give the rest.
   */
  public static Temporal connect(String address, Host host, Consumer<String> notices)
      throws InterruptedException {
    return new Temporal(
        new Connection(address, host).open(notices),
        requireNonNullElse(host.variable("TEMPORAL_TASK_QUEUE"), "deputy"),
        notices);
  }

  @Override
  public AgentRunner runner(Deputy deputy, JsonNode setup) {
    var submitter = new Submitter(client, queue, deputy, setup, notices);
    endings.push(submitter::close);
    return submitter;
  }

  @Override
  public void work(Deputy home, Function<JsonNode, Deputy> builds, int jobs) {
    var agents = new AgentActivity(home, builds, notices);
    WorkerFactory factory = WorkerFactory.newInstance(client);
    // A frozen worker's open polls each take a task, which then waits for its time-out. So they are
    // few.
    // Temporal calls an activity by reflection, which can pin a virtual thread, so it gets none.
    factory
        .newWorker(
            queue,
            WorkerOptions.newBuilder()
                .setMaxConcurrentActivityExecutionSize(jobs)
                .setMaxConcurrentActivityTaskPollers(2)
                .setMaxHeartbeatThrottleInterval(Duration.ofSeconds(1))
                .setAllowActivityHeartbeatDuringShutdown(true)
                .build())
        .registerActivitiesImplementations(agents);
    factory.start();
    endings.push(
        () -> {
          factory.shutdown();
          agents.suspend();
          factory.awaitTermination(1, TimeUnit.SECONDS);
        });
  }

  @Override
  public void close() {
    for (Runnable ending = endings.poll(); ending != null; ending = endings.poll()) {
      ending.run();
    }
    client.getWorkflowServiceStubs().shutdownNow();
  }
}
