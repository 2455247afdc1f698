package dev.deputy.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Serves any model over Anthropic's Messages API on loopback, for testing a whole program. The wire
 * does not say which agent asks, so a tag such as {@code [[reviewer]]} in the system prompt or a
 * user message names it; the last tag wins, and with none it is {@code main}.
 */
public final class ModelServer implements AutoCloseable {
  private static final Pattern TAG = Pattern.compile("\\[\\[([\\w-]+)]]");

  static {
    // Without it, each reply waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final ModelProvider model;
  private final HttpServer server;
  private volatile Consumer<JsonNode> listener = unused -> {};
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  public ModelServer(ModelProvider model) throws IOException {
    this(
        model, HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096));
  }

  /** Starts a server that you have bound, such as one with TLS for localhost. */
  public ModelServer(ModelProvider model, HttpServer server) {
    this.model = model;
    this.server = server;
    server.setExecutor(threads);
    server.createContext("/v1/messages", this::answer);
    server.start();
  }

  public String url() {
    return (server instanceof HttpsServer ? "https://localhost:" : "http://127.0.0.1:")
        + server.getAddress().getPort();
  }

  /** The variables that point Deputy at this server. */
  public Map<String, String> environment() {
    return Map.of("ANTHROPIC_BASE_URL", url(), "ANTHROPIC_API_KEY", "scripted-model-key");
  }

  /** Hears each request's body as it was sent, before the model does. */
  public void onRequest(Consumer<JsonNode> next) {
    listener = next;
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      JsonNode json = Json.parse(body);
      listener.accept(json);
      try {
        send(
            exchange,
            200,
            "text/event-stream",
            events(model.complete(request(json), unused -> {}), body.length() / 4));
      } catch (ModelException e) {
        send(
            exchange,
            e.status() == 0 ? 400 : e.status(),
            "application/json",
            Json.write(
                Json.object("type", "error", "error", Json.object("message", e.getMessage()))));
      } catch (InterruptedException closing) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void send(HttpExchange exchange, int status, String type, String body)
      throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.getResponseHeaders().set("content-type", type);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
  }

  private static ModelRequest request(JsonNode body) {
    String system = Block.textOf(blocks(body.path("system")));
    List<Message> messages =
        body.path("messages")
            .valueStream()
            .map(
                message ->
                    new Message(
                        Json.text(message, "role").equals("user")
                            ? Message.Role.USER
                            : Message.Role.ASSISTANT,
                        blocks(message.path("content"))))
            .toList();
    String agent =
        Stream.concat(
                Stream.of(system),
                messages.stream()
                    .filter(message -> message.role() == Message.Role.USER)
                    .map(Message::text)
                    .filter(text -> !text.contains("<report from=")))
            .flatMap(text -> TAG.matcher(text).results())
            .map(tag -> tag.group(1))
            .reduce("main", (unused, later) -> later);
    List<ToolSpec> tools =
        body.path("tools")
            .valueStream()
            .map(
                tool ->
                    new ToolSpec(
                        Json.text(tool, "name"),
                        Json.text(tool, "description"),
                        tool.path("input_schema")))
            .toList();
    return new ModelRequest(
        agent,
        Json.text(body, "model"),
        system,
        tools,
        messages,
        Json.constant(Effort.class, Json.text(body.path("output_config"), "effort")));
  }

  private static List<Block> blocks(JsonNode content) {
    if (content.isString()) {
      return List.of(new Block.Words(content.stringValue()));
    }
    return content
        .valueStream()
        .<Block>map(
            block ->
                switch (Json.text(block, "type")) {
                  case "text" -> new Block.Words(Json.text(block, "text"));
                  case "image" ->
                      new Block.Image(
                          Json.text(block.path("source"), "media_type"),
                          Json.text(block.path("source"), "data"));
                  case "tool_use" ->
                      new Block.Call(
                          Json.text(block, "id"), Json.text(block, "name"), block.path("input"));
                  case "tool_result" ->
                      new Block.Result(
                          Json.text(block, "tool_use_id"),
                          blocks(block.path("content")),
                          block.path("is_error").asBoolean(false));
                  default -> new Block.Opaque("anthropic", block);
                })
        .toList();
  }

  private static String events(Reply reply, long promptTokens) {
    var out = new StringBuilder();
    event(
        out,
        "message_start",
        "message",
        Json.object(
            "id",
            "msg_" + Disk.randomId(),
            "type",
            "message",
            "role",
            "assistant",
            "content",
            List.of(),
            "usage",
            Json.object("input_tokens", promptTokens, "output_tokens", 1)));
    String stop =
        reply.stop() == Reply.Stop.CUT
            ? "max_tokens"
            : reply.stop() == Reply.Stop.REFUSED ? "refusal" : "end_turn";
    for (int index = 0; index < reply.blocks().size(); index++) {
      Block block = reply.blocks().get(index);
      if (block instanceof Block.Call call) {
        stop = reply.stop() == Reply.Stop.END ? "tool_use" : stop;
        event(
            out,
            "content_block_start",
            "index",
            index,
            "content_block",
            Json.object(
                "type", "tool_use", "id", call.id(), "name", call.name(), "input", Json.object()));
        event(
            out,
            "content_block_delta",
            "index",
            index,
            "delta",
            Json.object("type", "input_json_delta", "partial_json", Json.write(call.input())));
      } else if (block instanceof Block.Opaque opaque) {
        event(out, "content_block_start", "index", index, "content_block", opaque.json());
      } else {
        event(
            out,
            "content_block_start",
            "index",
            index,
            "content_block",
            Json.object("type", "text", "text", ""));
        event(
            out,
            "content_block_delta",
            "index",
            index,
            "delta",
            Json.object("type", "text_delta", "text", Block.textOf(List.of(block))));
      }
      event(out, "content_block_stop", "index", index);
    }
    event(
        out,
        "message_delta",
        "delta",
        Json.object("stop_reason", stop),
        "usage",
        Json.object("output_tokens", Block.tokens(reply.blocks())));
    event(out, "message_stop");
    return out.toString();
  }

  private static void event(StringBuilder out, String type, Object... members) {
    out.append("event: ")
        .append(type)
        .append("\ndata: ")
        .append(Json.write(Json.object("type", type).setAll(Json.object(members))))
        .append("\n\n");
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
