package dev.deputy.mcp;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/** A server inside the host program. */
final class HostTransport extends MessageTransport {
  private final UnaryOperator<JsonNode> exchange;

  HostTransport(UnaryOperator<JsonNode> exchange) {
    this.exchange = exchange;
  }

  @Override
  void send(JsonNode message) {
    Thread.startVirtualThread(
        () -> {
          try {
            receive(Json.write(exchange.apply(message)));
          } catch (RuntimeException e) {
            fail(message.path("id"), DeputyException.describe(e));
          }
        });
  }

  @Override
  void stop() {}
}
