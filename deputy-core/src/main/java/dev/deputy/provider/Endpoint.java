package dev.deputy.provider;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Http;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.ModelException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import okhttp3.ConnectionPool;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.sse.EventSource;
import okhttp3.sse.EventSourceListener;
import okhttp3.sse.EventSources;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** One HTTP address that answers a JSON request with server-sent events. */
final class Endpoint {
  private static final MediaType JSON = MediaType.get("application/json");
  private static final int MAX_ERROR_BYTES = 16_384;

  private final HttpUrl url;
  private final Headers headers;
  private final OkHttpClient client;
  private final String keyName;
  private volatile boolean reached;
  private volatile int window;

  Endpoint(String address, Map<String, String> headers, String keyName, Host host) {
    HttpUrl parsed = HttpUrl.parse(address);
    if (parsed == null) {
      throw new DeputyException(
          "'"
              + address
              + "' is not a model address. Give one that starts with http:// or https://.");
    }
    this.url = parsed;
    this.keyName = keyName;
    try {
      this.headers = Headers.of(headers);
    } catch (IllegalArgumentException holdsTheKey) {
      throw new DeputyException(
          keyName + " or a custom header holds a character that HTTP forbids. Copy it again.");
    }
    Duration stall = Duration.ofMillis(host.number("API_TIMEOUT_MS", 600_000, 1));
    // HTTP/2 would put every agent on one connection, which servers cap at 100 streams.
    // A redirect would carry the key to another address.
    this.client =
        Http.client(url, host)
            .protocols(List.of(Protocol.HTTP_1_1))
            .readTimeout(stall)
            .writeTimeout(stall)
            .connectionPool(new ConnectionPool(1024, 1, TimeUnit.MINUTES))
            .build();
  }

  /** Posts the body and hands over each event's data. */
  void stream(JsonNode body, Consumer<String> onData) throws ModelException, InterruptedException {
    var bytes = new okio.Buffer();
    Json.write(body, bytes.outputStream());
    Request request =
        new Request.Builder()
            .url(url)
            .headers(headers)
            .post(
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
                  public void writeTo(okio.BufferedSink sink) throws IOException {
                    sink.writeAll(bytes.copy());
                  }
                })
            .build();
    try (Response response = client.newCall(request).execute()) {
      if (!reached && "llama.cpp".equals(response.header("server"))) {
        window = get("/props").at("/default_generation_settings/n_ctx").asInt(0);
      }
      reached = true;
      if (!response.isSuccessful()
          || !String.valueOf(response.header("content-type")).contains("event-stream")) {
        throw failure(response);
      }
      var listener =
          new EventSourceListener() {
            @Nullable Throwable fault;

            @Override
            public void onEvent(
                EventSource source, @Nullable String id, @Nullable String type, String data) {
              onData.accept(data);
            }

            @Override
            public void onFailure(
                EventSource source, @Nullable Throwable cause, @Nullable Response failed) {
              fault = cause;
            }
          };
      EventSources.processResponse(response, listener);
      if (listener.fault != null) {
        throw new IOException(
            "the stream broke (" + DeputyException.describe(listener.fault) + ")", listener.fault);
      }
    } catch (IOException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      // An address that has never answered is more likely mistyped than busy.
      boolean wrongAddress =
          !reached
              && (e instanceof ConnectException
                  || e instanceof UnknownHostException
                  || e instanceof javax.net.ssl.SSLException);
      throw new ModelException(
          wrongAddress ? ModelException.Kind.FATAL : ModelException.Kind.TRANSIENT,
          url.host()
              + ":"
              + url.port()
              + ": "
              + DeputyException.describe(e)
              + (wrongAddress ? ". Check the address, and that the server is running." : ""));
    }
  }

  /** The window that the server runs with, if it is one that says so and has answered once. */
  int windowOr(int usual) {
    return window > 0 ? window : usual;
  }

  /** Asks the same server for a JSON document; a missing node if it has none. */
  JsonNode get(String path) {
    Request request =
        new Request.Builder().url(requireNonNull(url.resolve(path))).headers(headers).build();
    try (Response response =
        client.newBuilder().callTimeout(Duration.ofSeconds(2)).build().newCall(request).execute()) {
      return Json.parseOrMissing(
          response.isSuccessful() ? response.peekBody(4 << 20).string() : "");
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  private ModelException failure(Response response) throws IOException {
    String text = response.peekBody(MAX_ERROR_BYTES).string();
    JsonNode json = Json.parseOrMissing(text);
    String words = json.has("error") ? describe(json.path("error")) : Text.line(text, 300);
    if (response.isSuccessful()) {
      words =
          "expected an event stream from "
              + url.encodedPath()
              + "; check the base URL. It said: "
              + words;
    }
    String mend =
        response.code() == 401
            ? ". Check " + keyName + "."
            : response.code() == 404 ? ". Check the model's name and the base URL." : "";
    return ModelException.of(
        response.code(),
        url.host() + " answered " + response.code() + ": " + words + mend,
        retryAfter(response));
  }

  /**
   * The words of an {@code error} member, which is an object on most servers and a string on some.
   */
  static String describe(JsonNode error) {
    String kind = Json.text(error, error.path("code").isString() ? "code" : "type");
    return error.isObject()
        ? Text.line(Json.text(error, "message"), 1000) + (kind.isEmpty() ? "" : " (" + kind + ")")
        : Json.write(error);
  }

  private static @Nullable Duration retryAfter(Response response) {
    String seconds = response.header("retry-after");
    if (seconds != null && seconds.matches("\\d{1,9}(\\.\\d+)?")) {
      return Duration.ofMillis((long) (Double.parseDouble(seconds) * 1000));
    }
    Instant date = response.headers().getInstant("retry-after");
    return date == null
        ? null
        : Duration.ofMillis(Math.max(0, date.toEpochMilli() - response.receivedResponseAtMillis()));
  }

  /** Open connections would hold up the JVM's exit. */
  void close() {
    client.connectionPool().evictAll();
  }
}
