package dev.deputy;

import dev.deputy.base.Host;
import dev.deputy.spi.AgentRunner;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * A queue that hands tasks to workers on other machines. The deputy-temporal module provides one.
 */
public interface Cluster extends AutoCloseable {

  /** Opens clusters. */
  interface Factory {
    /** Waits until the server answers. */
    Cluster connect(String address, Host host, Consumer<String> notices)
        throws InterruptedException;
  }

  /**
   * What {@link Deputy#map(Batch, AgentRunner, Consumer)} hands its items to.
   *
   * @param setup what a worker needs to build a {@code Deputy} like this one
   */
  AgentRunner runner(Deputy deputy, JsonNode setup);

  /**
   * Takes tasks from now until this is closed.
   *
   * @param home the project and the session folder that it serves
   * @param builds makes a {@code Deputy} from a batch's set-up. It is closed when it has long been
   *     idle
   */
  void work(Deputy home, Function<JsonNode, Deputy> builds, int jobs);

  /** The tasks that a worker has begun go on elsewhere. */
  @Override
  void close();
}
