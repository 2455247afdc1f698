package dev.deputy.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.deputy.base.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A model service on loopback, whose every answer the test decides. */
final class Service implements AutoCloseable {
  record Heard(String path, com.sun.net.httpserver.Headers headers, String raw) {
    JsonNode body() {
      return Json.parse(raw);
    }
  }

  interface Answer {
    void send(HttpExchange exchange) throws IOException, InterruptedException;
  }

  final List<Heard> posts = new CopyOnWriteArrayList<>();
  private final Map<String, String> documents = new ConcurrentHashMap<>();
  private final List<Throwable> faults = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  /**
   * On Java 21, a virtual thread that blocks in the server's write pins a carrier that the client
   * needs.
   */
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private volatile Function<Heard, Answer> script = unused -> status(404, "{}");

  Service() {
    this(bound());
  }

  Service(HttpServer server) {
    this.server = server;
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  private static HttpServer bound() {
    try {
      System.setProperty("sun.net.httpserver.nodelay", "true");
      return HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    try {
      var heard =
          new Heard(
              exchange.getRequestURI().toString(),
              exchange.getRequestHeaders(),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      if (documents.containsKey(heard.path)) {
        status(200, documents.get(heard.path)).send(exchange);
      } else if (exchange.getRequestMethod().equals("GET")) {
        status(404, "{}").send(exchange);
      } else {
        posts.add(heard);
        script.apply(heard).send(exchange);
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | AssertionError e) {
      faults.add(e);
      exchange.sendResponseHeaders(418, -1);
    } finally {
      exchange.close();
    }
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  void answers(Function<Heard, Answer> script) {
    this.script = script;
  }

  /** Gives these answers in order, and then repeats the last. */
  void answersInTurn(Answer... answers) {
    int before = posts.size();
    answers(unused -> answers[Math.min(posts.size() - before, answers.length) - 1]);
  }

  void has(String path, String json) {
    documents.put(path, json);
  }

  JsonNode lastBody() {
    return posts.getLast().body();
  }

  /** JSON with single quotes, which need no escape in Java. */
  static JsonNode json(String text) {
    return Json.parse(text.replace('\'', '"'));
  }

  static Answer status(int status, String body) {
    return bytes(status, "application/json", body.replace('\'', '"').getBytes(UTF_8));
  }

  static Answer refusal(String message) {
    return bytes(
        400,
        "application/json",
        Json.write(Map.of("error", Map.of("message", message))).getBytes(UTF_8));
  }

  static Answer events(String... events) {
    return events(Stream.of(events).map(Service::json).toList());
  }

  static Answer events(List<JsonNode> events) {
    String text =
        events.stream().map(event -> "data: " + Json.write(event) + "\n\n").collect(joining());
    return bytes(200, "text/event-stream", text.getBytes(UTF_8));
  }

  static Answer bytes(int status, String type, byte[] body) {
    return exchange -> {
      exchange.getResponseHeaders().set("content-type", type);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    };
  }

  /** Fails the test if a check inside the script failed. */
  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    if (!faults.isEmpty()) {
      throw new AssertionError(faults.getFirst());
    }
  }
}
