package dev.deputy.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The client's side of the protocol: with a handshake and a session up to the revision 2025-11-25,
 * and stateless from 2026-07-28 on. The official Java SDK lacks the latter, and cancellation.
 */
final class Client implements McpConnection {
  private static final String WITH_HANDSHAKE = "2025-11-25";
  private static final String STATELESS = "2026-07-28";
  private static final int MAX_PAGES = 1000;
  private static final int MAX_INPUT_ROUNDS = 10;
  private static final Duration FAREWELL = Duration.ofSeconds(1);
  private static final JsonNode INFO = Json.object("name", "deputy", "version", "1");
  private static final JsonNode CAPABILITIES = Json.object("roots", Json.object());

  private final Transport transport;
  private final Inbox inbox;
  private final Surroundings surroundings;
  private final Duration startLimit;
  private final Duration callLimit;
  private final AtomicLong ids = new AtomicLong();
  private final RequestHeaders headers = new RequestHeaders();
  private final Lock renewal = new ReentrantLock();
  private final Set<Thread> cancellations = ConcurrentHashMap.newKeySet();
  private volatile String version = "";
  private final AtomicInteger sessions = new AtomicInteger();
  private volatile Future<?> listening = CompletableFuture.completedFuture(true);

  Client(
      Transport transport,
      Inbox inbox,
      ServerEntry entry,
      Surroundings surroundings,
      Consumer<String> onNotification) {
    this.transport = transport;
    this.inbox = inbox;
    this.surroundings = surroundings;
    startLimit = Duration.ofMillis(surroundings.host().number("MCP_TIMEOUT", 30_000, 1));
    long own = entry.config().path("timeout").asLong(0);
    callLimit =
        Duration.ofMillis(
            own >= 1000 ? own : surroundings.host().number("MCP_TOOL_TIMEOUT", 1_800_000, 1));
    inbox.onUnasked(
        message -> {
          if (message.has("id")) {
            var unused = beside(() -> transport.send(reply(message), versionHeader()));
          } else {
            onNotification.accept(Json.text(message, "method"));
          }
        });
  }

  /** The handshake is tried first, since some older servers crash on any other first message. */
  @Override
  public JsonNode open() throws IOException, InterruptedException {
    try {
      return shakeHands();
    } catch (Refusal | DeputyException refused) {
      if ((refused instanceof Refusal refusal && refusal.kind == Refusal.Kind.LOGIN)
          || "legacy".equals(surroundings.host().variable("MCP_PROTOCOL_NEGOTIATION"))) {
        throw refused;
      }
      try {
        return discover();
      } catch (IOException | DeputyException neither) {
        throw refused;
      }
    }
  }

  private JsonNode shakeHands() throws IOException, InterruptedException {
    JsonNode greeting =
        exchange(
            "initialize",
            Json.object(
                "protocolVersion",
                WITH_HANDSHAKE,
                "capabilities",
                CAPABILITIES,
                "clientInfo",
                INFO),
            startLimit);
    version = requireNonNullElse(Json.text(greeting.path("protocolVersion")), WITH_HANDSHAKE);
    transport.send(
        Json.object("jsonrpc", "2.0", "method", "notifications/initialized"), versionHeader());
    sessions.incrementAndGet();
    listening.cancel(true);
    listening = beside(() -> transport.listen(versionHeader()));
    return greeting;
  }

  private JsonNode discover() throws IOException, InterruptedException {
    version = STATELESS;
    JsonNode greeting = exchange("server/discover", Json.object(), startLimit);
    if (greeting.path("capabilities").findValues("listChanged").contains(BooleanNode.TRUE)) {
      listening =
          beside(
              () ->
                  exchange(
                      "subscriptions/listen",
                      Json.object(
                          "notifications",
                          Json.object("toolsListChanged", true, "promptsListChanged", true)),
                      Duration.ofDays(365)));
    }
    return greeting;
  }

  @Override
  public JsonNode request(String method, ObjectNode params)
      throws IOException, InterruptedException {
    JsonNode result = inSession(method, params, callLimit);
    for (int round = 0; Json.text(result, "resultType").equals("input_required"); round++) {
      ObjectNode answers = Json.object();
      for (var wanted : result.path("inputRequests").properties()) {
        answers.set(
            wanted.getKey(),
            answer(wanted.getValue())
                .orElseThrow(
                    () ->
                        new DeputyException(
                            "The server asks for "
                                + Json.text(wanted.getValue(), "method")
                                + ", which Deputy does not offer.")));
      }
      if (round == MAX_INPUT_ROUNDS) {
        throw new DeputyException("The server keeps asking for more input.");
      }
      result =
          inSession(
              method,
              params
                  .deepCopy()
                  .setAll(
                      Json.object(
                          "inputResponses", answers, "requestState", result.get("requestState"))),
              callLimit);
    }
    return result;
  }

  @Override
  public JsonNode list(String kind) throws IOException, InterruptedException {
    ArrayNode all = Json.array();
    String cursor = null;
    for (int page = 0;
        page < MAX_PAGES && (page == 0 || (cursor != null && !cursor.isEmpty()));
        page++) {
      JsonNode result = inSession(kind + "/list", Json.object("cursor", cursor), startLimit);
      result.path(kind).forEach(all::add);
      cursor = Json.text(result.path("nextCursor"));
    }
    if (kind.equals("tools")) {
      headers.learn(all);
    }
    return all;
  }

  /** An expired session is replaced once, however many requests meet it. */
  private JsonNode inSession(String method, ObjectNode params, Duration limit)
      throws IOException, InterruptedException {
    int session = sessions.get();
    try {
      return exchange(method, params, limit);
    } catch (Refusal refusal) {
      if (refusal.kind != Refusal.Kind.NEW_SESSION) {
        throw refusal;
      }
      renewal.lockInterruptibly();
      try {
        if (sessions.get() == session) {
          shakeHands();
        }
      } finally {
        renewal.unlock();
      }
      return exchange(method, params, limit);
    }
  }

  private JsonNode exchange(String method, ObjectNode params, Duration limit)
      throws IOException, InterruptedException {
    boolean stateless = version.equals(STATELESS) && !method.equals("initialize");
    ObjectNode request =
        Json.object(
            "jsonrpc",
            "2.0",
            "id",
            ids.incrementAndGet(),
            "method",
            method,
            "params",
            !stateless
                ? params
                : params
                    .deepCopy()
                    .set(
                        "_meta",
                        Json.object(
                            "io.modelcontextprotocol/protocolVersion",
                            STATELESS,
                            "io.modelcontextprotocol/clientCapabilities",
                            CAPABILITIES,
                            "io.modelcontextprotocol/clientInfo",
                            INFO)));
    Map<String, String> sent =
        new HashMap<>(method.equals("initialize") ? Map.of() : versionHeader());
    sent.putAll(stateless ? headers.of(method, params) : Map.of());
    CompletableFuture<JsonNode> pending = inbox.expect(request);
    Future<?> sending =
        beside(
            () -> {
              try {
                transport.send(request, sent);
              } catch (IOException | RuntimeException e) {
                pending.completeExceptionally(e);
              }
            });
    try {
      JsonNode response = pending.get(limit.toMillis(), TimeUnit.MILLISECONDS);
      if (response.hasNonNull("error")) {
        throw new DeputyException(
            requireNonNullElse(
                Json.text(response.at("/error/message")), Json.write(response.path("error"))));
      }
      return response.path("result");
    } catch (TimeoutException e) {
      throw new IOException("it gave no answer in " + limit.toMillis() + " ms", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException fault
          ? fault
          : new IOException(DeputyException.describe(requireNonNullElse(e.getCause(), e)), e);
    } finally {
      if (pending.cancel(true)) {
        sending.cancel(true);
        cancel(request);
      }
    }
  }

  private void cancel(JsonNode request) {
    if (!Json.text(request, "method").matches("initialize|subscriptions/listen")) {
      cancellations.removeIf(thread -> !thread.isAlive());
      cancellations.add(
          Thread.startVirtualThread(
              task(
                  () ->
                      transport.send(
                          Json.object(
                              "jsonrpc",
                              "2.0",
                              "method",
                              "notifications/cancelled",
                              "params",
                              Json.object("requestId", request.path("id"))),
                          versionHeader()))));
    }
  }

  private JsonNode reply(JsonNode request) {
    Optional<JsonNode> result = answer(request);
    return Json.object(
        "jsonrpc",
        "2.0",
        "id",
        request.path("id"),
        "result",
        result.orElse(null),
        "error",
        result.isPresent()
            ? null
            : Json.object("code", -32601, "message", "Deputy does not offer this."));
  }

  private Optional<JsonNode> answer(JsonNode request) {
    return switch (Json.text(request, "method")) {
      case "ping" -> Optional.of(Json.object());
      case "roots/list" ->
          Optional.of(
              Json.object(
                  "roots",
                  surroundings.roots().stream()
                      .map(root -> Json.object("uri", root.toUri().toString()))
                      .toList()));
      default -> Optional.empty();
    };
  }

  private Map<String, String> versionHeader() {
    return Map.of("MCP-Protocol-Version", version);
  }

  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private static FutureTask<Boolean> task(Work work) {
    return new FutureTask<>(
        () -> {
          work.run();
          return true;
        });
  }

  private static Future<?> beside(Work work) {
    FutureTask<Boolean> task = task(work);
    Thread.startVirtualThread(task);
    return task;
  }

  @Override
  public @Nullable String ending() {
    return inbox.ending();
  }

  /** A cancellation that is on its way gets there first. */
  @Override
  public void close() {
    try {
      for (Thread thread : cancellations) {
        thread.join(FAREWELL);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    inbox.end("the server was closed");
    listening.cancel(true);
    transport.close();
  }
}
