package dev.deputy.mcp;

import java.io.IOException;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Carries messages to one server. What comes back goes to an {@link Inbox}. */
interface Transport extends AutoCloseable {
  /** It may block until the answer has come. An interrupt ends that. */
  void send(JsonNode message, Map<String, String> headers) throws IOException, InterruptedException;

  /**
   * Hears what the server says outside any request, where that takes a request of its own. It
   * blocks.
   */
  default void listen(Map<String, String> headers) throws IOException, InterruptedException {}

  @Override
  void close();
}
