package dev.deputy.spi;

import dev.deputy.base.Host;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An open connection to one server. Values have the protocol's own JSON shapes. A server's error is
 * a {@link dev.deputy.base.DeputyException}, and no answer at all an {@link IOException}.
 */
public interface McpConnection extends AutoCloseable {
  /**
   * What a server starts with.
   *
   * @param env what its process inherits
   * @param roots the working folders
   * @param http a client for an address, with the user's proxy and certificates
   * @param secrets takes each token that no agent may see
   */
  record Surroundings(
      Host host,
      Path cwd,
      Map<String, String> env,
      List<Path> roots,
      Function<HttpUrl, OkHttpClient.Builder> http,
      Consumer<String> secrets) {}

  /** The headers that a server's entry gives. Each call runs its helper again. */
  interface Headers {
    Map<String, String> get() throws IOException;
  }

  /** Shows the user a login page. */
  interface Browser {
    /** May give the address where the login ends, for a browser that cannot reach this machine. */
    CompletableFuture<String> open(URI page);
  }

  /** Makes connections. The deputy-mcp module provides it. */
  interface Factory {
    /**
     * Does no more than prepare; {@link #open} connects.
     *
     * @param onNotification gets the method of each
     */
    McpConnection create(
        ServerEntry entry,
        Surroundings surroundings,
        Headers headers,
        Consumer<String> onNotification)
        throws IOException;

    /** Gets tokens by OAuth, and stores them. */
    void logIn(ServerEntry entry, Surroundings surroundings, Browser browser)
        throws IOException, InterruptedException;

    /** False if there were no tokens. */
    boolean logOut(ServerEntry entry, Surroundings surroundings) throws IOException;
  }

  /** Does the handshake, and gives the server's answer to it. */
  JsonNode open() throws IOException, InterruptedException;

  /** An interrupt cancels it at the server too. */
  JsonNode request(String method, ObjectNode params) throws IOException, InterruptedException;

  /** All {@code tools}, {@code prompts} or {@code resources}, from every page. */
  JsonNode list(String kind) throws IOException, InterruptedException;

  /** Why it is over, or null while it lasts. */
  @Nullable String ending();

  /** Also ends the server's processes. */
  @Override
  void close();
}
