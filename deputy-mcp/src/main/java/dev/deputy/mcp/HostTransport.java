package dev.deputy.mcp;

import dev.deputy.base.Json;
import java.util.Map;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/** A server inside the host program. */
record HostTransport(UnaryOperator<JsonNode> exchange, Inbox inbox) implements Transport {
  @Override
  public void send(JsonNode message, Map<String, String> headers) {
    inbox.receive(Json.write(exchange.apply(message)));
  }

  @Override
  public void close() {}
}
