package dev.deputy.spi;

import dev.deputy.base.Host;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** An open connection to one server. Values have the protocol's own JSON shapes. */
public interface McpConnection extends AutoCloseable {
  /**
   * What a server starts with.
   *
   * @param env what its process inherits
   * @param roots the working folders
   * @param http a client for an address, with the user's proxy and certificates
   */
  record Surroundings(
      Host host,
      Path cwd,
      Map<String, String> env,
      List<Path> roots,
      Function<URI, HttpClient.Builder> http) {}

  /** Makes connections. The deputy-mcp module provides it. */
  interface Factory {
    /** Does no more than prepare; {@link #open} connects. */
    McpConnection create(
        ServerEntry entry, Surroundings surroundings, Consumer<JsonNode> onToolsChanged)
        throws IOException;
  }

  /** Does the handshake, and gives the server's answer to it. */
  JsonNode open();

  /** Every tool, from all pages. */
  JsonNode tools();

  JsonNode call(String tool, JsonNode arguments);

  JsonNode resources();

  JsonNode read(String uri);

  /** Also ends the server's processes. */
  @Override
  void close();
}
