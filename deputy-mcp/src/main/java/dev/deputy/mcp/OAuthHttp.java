package dev.deputy.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import dev.deputy.base.Json;
import dev.deputy.spi.McpConnection;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends the OAuth library's requests through Deputy's client, and only over TLS or on this machine.
 */
record OAuthHttp(McpConnection.Surroundings surroundings) {
  private static final int MAX_BYTES = 1 << 20;

  static HttpUrl secure(@Nullable URI address) throws IOException {
    HttpUrl url = address == null ? null : HttpUrl.parse(address.toString());
    if (url == null
        || !(url.isHttps() || Set.of("localhost", "127.0.0.1", "::1").contains(url.host()))) {
      throw new IOException("OAuth needs https, but the server names " + address + ".");
    }
    return url;
  }

  HTTPResponse send(HTTPRequest request) throws IOException {
    HttpUrl url = secure(request.getURI());
    var builder =
        new Request.Builder()
            .url(url)
            .header("Accept", "application/json")
            .header("User-Agent", "Deputy")
            .method(
                request.getMethod().name(),
                request.getBody() == null
                    ? null
                    : RequestBody.create(request.getBody().getBytes(UTF_8)));
    request
        .getHeaderMap()
        .forEach((name, values) -> builder.header(name, String.join(", ", values)));
    OkHttpClient client =
        surroundings
            .http()
            .apply(url)
            .callTimeout(Duration.ofSeconds(30))
            .readTimeout(Duration.ZERO)
            .followRedirects(request.getMethod() == HTTPRequest.Method.GET)
            .followSslRedirects(false)
            .build();
    try (Response response = client.newCall(builder.build()).execute()) {
      var answer = new HTTPResponse(response.code());
      response
          .headers()
          .toMultimap()
          .forEach((name, values) -> answer.setHeader(name, values.toArray(String[]::new)));
      answer.setBody(
          response.isSuccessful() && ServerEvents.isIn(response)
              ? ""
              : response.peekBody(MAX_BYTES).string());
      return answer;
    } finally {
      client.connectionPool().evictAll();
    }
  }

  /** The first of these addresses that has a JSON object. */
  Optional<JsonNode> firstDocument(List<HttpUrl> addresses) throws IOException {
    for (HttpUrl address : addresses) {
      HTTPResponse response = send(new HTTPRequest(HTTPRequest.Method.GET, address.uri()));
      if (response.indicatesSuccess()
          && Json.parseOrMissing(String.valueOf(response.getBody()))
              instanceof ObjectNode document) {
        return Optional.of(document);
      }
    }
    return Optional.empty();
  }
}
