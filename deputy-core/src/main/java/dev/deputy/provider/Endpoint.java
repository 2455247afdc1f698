package dev.deputy.provider;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.ModelException;
import dev.deputy.util.Certificates;
import dev.deputy.util.Http;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import okhttp3.ConnectionPool;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.Buffer;
import okio.BufferedSink;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** One provider's address, which answers JSON requests with streams of events. */
final class Endpoint {
  private static final MediaType JSON = MediaType.get("application/json");
  private static final int MAX_ERROR_BYTES = 16_384;
  private static final int MAX_DOCUMENT_BYTES = 8 << 20;

  private final ProviderConfig config;
  private final Credentials credentials;
  private final HttpUrl base;
  private final Headers customHeaders;
  private final Duration stallLimit;
  private final OkHttpClient client;
  private volatile boolean reached;
  private volatile String server = "";

  Endpoint(ProviderConfig config, Credentials credentials) {
    this.config = config;
    this.credentials = credentials;
    this.base = config.address();
    this.customHeaders = customHeaders(config);
    this.stallLimit = Duration.ofMillis(config.host().number("API_TIMEOUT_MS", 600_000, 1));
    // HTTP/2 would put every agent on one connection, which servers cap at 100 streams.
    // A redirect would carry the key to another address.
    this.client =
        Http.client(base, config.host())
            .protocols(List.of(okhttp3.Protocol.HTTP_1_1))
            .readTimeout(stallLimit)
            .writeTimeout(stallLimit)
            .connectionPool(new ConnectionPool(1024, 1, TimeUnit.MINUTES))
            .build();
  }

  private static Headers customHeaders(ProviderConfig config) {
    var headers = new Headers.Builder();
    String lines =
        config.servesClaude() ? config.host().variable("ANTHROPIC_CUSTOM_HEADERS") : null;
    try {
      requireNonNullElse(lines, "")
          .lines()
          .filter(line -> line.contains(":"))
          .forEach(headers::add);
    } catch (IllegalArgumentException holdsAKey) {
      throw new DeputyException(
          "ANTHROPIC_CUSTOM_HEADERS holds a character that HTTP forbids. Copy it again.");
    }
    return headers.build();
  }

  /** Posts the body, and hands the events over. A token that has expired is renewed once. */
  void stream(List<String> path, Map<String, String> headers, JsonNode body, ReplyStream events)
      throws ModelException, InterruptedException {
    for (boolean renewed = false; ; renewed = true) {
      Request request = request(url(path), headers, body);
      long sentAt = System.nanoTime();
      try (Response response = client.newCall(request).execute()) {
        reached = true;
        server = String.valueOf(response.header("server"));
        if (response.isSuccessful() && EventReader.read(response, events, stallLimit)) {
          return;
        }
        if (renewed
            || (response.code() != 401 && response.code() != 403)
            || !credentials.renew(sentAt)) {
          throw refusal(response);
        }
      } catch (IOException e) {
        throw unreachable(e);
      }
    }
  }

  /** Posts the body, and gives the JSON document that answers it. */
  JsonNode post(List<String> path, JsonNode body) throws ModelException, InterruptedException {
    try (Response response = client.newCall(request(url(path), Map.of(), body)).execute()) {
      if (!response.isSuccessful()) {
        throw refusal(response);
      }
      return Json.parseOrMissing(response.peekBody(MAX_DOCUMENT_BYTES).string());
    } catch (IOException e) {
      throw unreachable(e);
    }
  }

  /** A JSON document that the server may or may not have; a missing node if it has none. */
  JsonNode lookUp(String link) throws ModelException, InterruptedException {
    Request request = request(requireNonNull(base.resolve(link)), Map.of(), null);
    try (Response response =
        client.newBuilder().callTimeout(Duration.ofSeconds(2)).build().newCall(request).execute()) {
      return Json.parseOrMissing(
          response.isSuccessful() ? response.peekBody(MAX_DOCUMENT_BYTES).string() : "");
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  /** The Server header of the last response. */
  String server() {
    return server;
  }

  /** People write an address with or without the /v1 of protocols that bring their own prefix. */
  private HttpUrl url(List<String> path) {
    HttpUrl.Builder url = base.newBuilder();
    if (base.encodedPath().endsWith("/v1/") && Set.of("v1", "api").contains(path.getFirst())) {
      url.removePathSegment(base.pathSize() - 1).removePathSegment(base.pathSize() - 2);
    }
    path.forEach(url::addPathSegment);
    return url.build();
  }

  private Request request(HttpUrl url, Map<String, String> headers, @Nullable JsonNode body)
      throws ModelException, InterruptedException {
    Request.Builder request = new Request.Builder().url(url).headers(Headers.of(headers));
    customHeaders
        .names()
        .forEach(name -> request.header(name, requireNonNull(customHeaders.get(name))));
    var bytes = new Buffer();
    if (body != null) {
      Json.write(body, bytes.outputStream());
      request.post(
          new RequestBody() {
            @Override
            public MediaType contentType() {
              return JSON;
            }

            @Override
            public long contentLength() {
              return bytes.size();
            }

            @Override
            public void writeTo(BufferedSink sink) throws IOException {
              sink.writeAll(bytes.copy());
            }
          });
    }
    return credentials.authorize(request.build(), bytes);
  }

  private ModelException refusal(Response response) throws IOException {
    String body = response.peekBody(MAX_ERROR_BYTES).string();
    String words = credentials.withoutKeys(ServiceError.describe(body));
    String fix;
    if (response.code() == 401
        || words.matches("(?is).*(api.?key not valid|(valid|incorrect) api.?key).*")) {
      fix =
          ". Check "
              + credentials.source()
              + "."
              + (config.builtIn().has("otherRegion") && config.customAddress().isEmpty()
                  ? " For a key from its other region, set "
                      + config.addressVariable()
                      + "="
                      + config.text("otherRegion")
                  : "");
    } else if (response.code() == 404) {
      fix = ". Check the model's name and " + config.addressVariable() + ".";
    } else {
      fix =
          response.code() < 400
              ? ". That is no stream of events, so check " + config.addressVariable() + "."
              : "";
    }
    return ModelException.of(
        response.code(),
        base.host()
            + " answered "
            + response.code()
            + ": "
            + (fix.isEmpty() ? words : words.replaceFirst("\\.$", ""))
            + fix,
        ServiceError.retryAfter(response, body));
  }

  /** An address that has never answered is more likely mistyped than busy. */
  private ModelException unreachable(IOException cause) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    String what = base.host() + ":" + base.port() + ": " + DeputyException.describe(cause);
    if (!reached && cause instanceof SSLException) {
      return new ModelException(
          ModelException.Kind.FATAL, what + ". " + Certificates.advice(config.host()));
    }
    return !reached && (cause instanceof ConnectException || cause instanceof UnknownHostException)
        ? new ModelException(
            ModelException.Kind.FATAL,
            what
                + ". Check that the server is running, and the address ("
                + config.addressVariable()
                + ").")
        : new ModelException(ModelException.Kind.TRANSIENT, what);
  }

  /** Open connections would hold up the JVM's exit. */
  void close() {
    client.connectionPool().evictAll();
  }
}
