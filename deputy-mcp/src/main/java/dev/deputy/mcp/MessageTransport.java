package dev.deputy.mcp;

import dev.deputy.base.Json;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import io.modelcontextprotocol.spec.ProtocolVersions;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/**
 * A transport of whole JSON messages. When its server is gone, every open request fails at once.
 */
abstract class MessageTransport implements McpClientTransport {
  private final Set<JsonNode> open = ConcurrentHashMap.newKeySet();

  /** Keeps the order of messages, and a server that does not read from blocking its caller. */
  private final ExecutorService sender =
      Executors.newSingleThreadExecutor(Thread.ofVirtual().factory());

  private volatile Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> handler =
      Function.identity();
  private volatile @Nullable String ending;

  abstract void send(JsonNode message) throws IOException;

  /** Ends the server. */
  abstract void stop();

  @Override
  public Mono<Void> connect(Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> next) {
    handler = next;
    return Mono.empty();
  }

  @Override
  public Mono<Void> sendMessage(JSONRPCMessage message) {
    return Mono.fromRunnable(
        () ->
            sender.execute(
                () -> {
                  JsonNode json = SdkConnection.JSON.getJsonMapper().valueToTree(message);
                  if (json.has("method") && json.has("id")) {
                    open.add(json.path("id"));
                  }
                  String cause = ending;
                  try {
                    if (cause == null) {
                      send(json);
                    } else {
                      ended(cause);
                    }
                  } catch (IOException gone) {
                    /* the reader sees the end too, and knows its cause */
                  }
                }));
  }

  /**
   * Takes one line from the server. Many print banners, so what is not a message is passed over.
   */
  void receive(String line) {
    JsonNode json = Json.parseOrMissing(line);
    boolean response = !json.has("method");
    if (!json.has("jsonrpc") || (response && !open.remove(json.path("id")))) {
      return;
    }
    try {
      handler
          .apply(Mono.just(McpSchema.deserializeJsonRpcMessage(SdkConnection.JSON, line)))
          .onErrorComplete()
          .subscribe();
    } catch (IOException | IllegalArgumentException e) {
      if (response) {
        open.add(json.path("id"));
        fail(json.path("id"), "its answer cannot be read");
      }
    }
  }

  void fail(JsonNode id, String cause) {
    receive(
        Json.write(
            Json.object(
                "jsonrpc",
                "2.0",
                "id",
                id,
                "error",
                Json.object("code", -32000, "message", cause))));
  }

  void ended(String cause) {
    ending = cause;
    List.copyOf(open).forEach(id -> fail(id, cause));
  }

  @Override
  public Mono<Void> closeGracefully() {
    return Mono.fromRunnable(
        () -> {
          stop();
          ended("the server was closed");
        });
  }

  @Override
  public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
    return SdkConnection.JSON.convertValue(data, type);
  }

  @Override
  public List<String> protocolVersions() {
    return List.of(
        ProtocolVersions.MCP_2024_11_05,
        ProtocolVersions.MCP_2025_03_26,
        ProtocolVersions.MCP_2025_06_18,
        ProtocolVersions.MCP_2025_11_25);
  }
}
