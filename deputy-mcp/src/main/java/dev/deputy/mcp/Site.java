package dev.deputy.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import okhttp3.ConnectionPool;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Sends HTTP requests to one server, with its headers and tokens. Those go to no other host. */
final class Site implements AutoCloseable {
  private static final int MAX_REDIRECTS = 5;
  private static final MediaType JSON = MediaType.get("application/json");

  final HttpUrl url;
  private final String name;
  private final McpConnection.Headers configured;
  private final Tokens tokens;
  private final Function<HttpUrl, OkHttpClient.Builder> http;
  private final Map<String, OkHttpClient> clients = new ConcurrentHashMap<>();
  private volatile @Nullable Map<String, String> headers;
  private volatile boolean keepsConnections;

  Site(ServerEntry entry, McpConnection.Surroundings surroundings, McpConnection.Headers configured)
      throws IOException {
    this.url = urlOf(entry);
    this.name = entry.name();
    this.configured = configured;
    this.tokens = new Tokens(url, surroundings);
    this.http = surroundings.http();
  }

  static HttpUrl urlOf(ServerEntry entry) throws IOException {
    HttpUrl url = HttpUrl.parse(Json.text(entry.config(), "url"));
    if (url == null) {
      throw new IOException("its url must start with http:// or https://.");
    }
    return url;
  }

  /** A refused credential is renewed once, by its helper or by OAuth. */
  Response call(String method, HttpUrl target, @Nullable JsonNode body, Map<String, String> more)
      throws IOException {
    for (boolean renewed = false; ; renewed = true) {
      Map<String, String> own = headers;
      if (own == null || renewed) {
        own = configured.get();
        headers = own;
      }
      String token = own.containsKey("Authorization") ? null : tokens.access();
      Response response = follow(request(method, body, own, token, more), target);
      if (response.code() != 401
          && !String.valueOf(response.header("WWW-Authenticate")).contains("insufficient_scope")) {
        return response;
      }
      String complaint;
      try (response) {
        complaint = complaint(response);
      }
      if (renewed || (token != null && !tokens.renew(token))) {
        throw new Refusal(
            Refusal.Kind.LOGIN,
            own.isEmpty()
                ? "it needs a login. Run: deputy mcp login " + name
                : complaint + " Check its headers, or run: deputy mcp login " + name);
      }
    }
  }

  private static Request.Builder request(
      String method,
      @Nullable JsonNode body,
      Map<String, String> own,
      @Nullable String token,
      Map<String, String> more)
      throws IOException {
    var request =
        new Request.Builder()
            .method(
                method,
                body == null ? null : RequestBody.create(Json.write(body).getBytes(UTF_8), JSON))
            .header("User-Agent", "Deputy")
            .header(
                "Accept",
                body == null ? "text/event-stream" : "application/json, text/event-stream");
    for (Map<String, String> headers :
        List.of(
            own,
            more,
            token == null
                ? Map.<String, String>of()
                : Map.of("Authorization", "Bearer " + token))) {
      for (var header : headers.entrySet()) {
        try {
          request.header(header.getKey(), header.getValue());
        } catch (IllegalArgumentException holdsTheValue) {
          throw new IOException(
              "its header "
                  + header.getKey()
                  + " holds a line break, or a character that HTTP forbids.");
        }
      }
    }
    return request;
  }

  private Response follow(Request.Builder request, HttpUrl first) throws IOException {
    HttpUrl target = first;
    for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
      HttpUrl next = target;
      // A retry could repeat a call, so there is none, and no connection idles long enough to go
      // stale.

      OkHttpClient client =
          clients.computeIfAbsent(
              next.scheme(),
              unused ->
                  http.apply(next)
                      .readTimeout(Duration.ZERO)
                      .retryOnConnectionFailure(false)
                      .connectionPool(new ConnectionPool(5, 2, TimeUnit.SECONDS))
                      .build());
      // OkHttp would use the connection of an HTTP/1.0 server again, though that closes it.
      Response response =
          client
              .newCall(
                  (keepsConnections ? request : request.header("Connection", "close"))
                      .url(next)
                      .build())
              .execute();
      keepsConnections = response.protocol() != okhttp3.Protocol.HTTP_1_0;
      if (!response.isRedirect()) {
        return response;
      }
      response.close();
      target = within(next, response.header("Location", ""));
    }
    throw new IOException("it redirects over " + MAX_REDIRECTS + " times.");
  }

  /**
   * Resolves an address that the server gave. One behind a proxy may name http by mistake, so https
   * is never given up.
   */
  HttpUrl within(HttpUrl base, @Nullable String link) throws IOException {
    HttpUrl next = link == null ? null : base.resolve(link);
    if (next == null
        || !next.host().equals(url.host())
        || (next.port() != url.port() && !(hasUsualPort(next) && hasUsualPort(url)))) {
      throw new IOException(
          "it sends its clients to another site, "
              + (next == null ? link : next.redact())
              + ". If you trust that, make it the url.");
    }
    return base.isHttps() ? next.newBuilder().scheme("https").port(base.port()).build() : next;
  }

  private static boolean hasUsualPort(HttpUrl url) {
    return url.port() == HttpUrl.defaultPort(url.scheme());
  }

  /** An unsuccessful response in words. */
  static String complaint(Response response) throws IOException {
    String body = response.peekBody(4000).string();
    return ("it answered "
            + response.code()
            + ". "
            + Text.line(
                requireNonNullElse(Json.text(Json.parseOrMissing(body).at("/error/message")), body),
                200))
        .strip();
  }

  @Override
  public void close() {
    for (OkHttpClient client : clients.values()) {
      client.dispatcher().cancelAll();
      client.connectionPool().evictAll();
    }
  }
}
