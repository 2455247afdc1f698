package dev.deputy.cli.io;

import dev.deputy.base.Json;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/** One side of JSON-RPC 2.0, a message a line on standard input and output. */
public final class JsonRpc {
  public static final int UNKNOWN_METHOD = -32601;
  public static final int INVALID_PARAMS = -32602;
  public static final int INTERNAL_ERROR = -32603;
  private static final int PARSE_ERROR = -32700;

  /** Takes a request, or a notification, whose id is a missing node. */
  public interface Handler {
    void accept(String method, JsonNode params, JsonNode id);
  }

  private final Stdio io;
  private final Map<String, CompletableFuture<JsonNode>> asked = new ConcurrentHashMap<>();

  public JsonRpc(Stdio io) {
    this.io = io;
  }

  /** Reads until the input ends. */
  public void serve(Handler handler) throws IOException {
    JsonLines.read(
        io,
        message -> {
          if (!message.isObject()) {
            fail(NullNode.getInstance(), PARSE_ERROR, "A line is not a JSON object.");
          } else if (message.has("method")) {
            handler.accept(
                Json.text(message, "method"), message.path("params"), message.path("id"));
          } else {
            Optional.ofNullable(asked.remove(Json.text(message, "id")))
                .ifPresent(answer -> answer.complete(message.path("result")));
          }
        });
  }

  /** Gives the result, or a missing node for an error. It waits as long as it takes. */
  public CompletableFuture<JsonNode> request(String id, String method, JsonNode params) {
    var answer = new CompletableFuture<JsonNode>();
    asked.put(id, answer);
    io.emit(Json.object("jsonrpc", "2.0", "id", id, "method", method, "params", params));
    return answer;
  }

  /** Stops waiting for an answer. False if it has come. */
  public boolean forget(String id) {
    return asked.remove(id) != null;
  }

  public void notify(String method, JsonNode params) {
    io.emit(Json.object("jsonrpc", "2.0", "method", method, "params", params));
  }

  public void reply(JsonNode id, JsonNode result) {
    io.emit(Json.object("jsonrpc", "2.0", "id", id, "result", result));
  }

  public void fail(JsonNode id, int code, String message) {
    io.emit(
        Json.object(
            "jsonrpc", "2.0", "id", id, "error", Json.object("code", code, "message", message)));
  }
}
