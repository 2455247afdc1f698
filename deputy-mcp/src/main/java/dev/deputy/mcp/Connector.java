package dev.deputy.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import io.modelcontextprotocol.client.transport.HttpClientSseClientTransport;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpClientTransport;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.util.function.Consumer;
import okhttp3.HttpUrl;
import tools.jackson.databind.JsonNode;

/** Picks the transport that a server's entry asks for. */
public final class Connector implements McpConnection.Factory {
  @Override
  public McpConnection create(
      ServerEntry entry, McpConnection.Surroundings surroundings, Consumer<JsonNode> onToolsChanged)
      throws IOException {
    String type =
        requireNonNullElse(
            Json.text(entry.config().path("type")), entry.config().has("url") ? "http" : "stdio");
    McpClientTransport transport =
        entry.exchange() != null
            ? new HostTransport(entry.exchange())
            : switch (type) {
              case "stdio" -> new ProcessTransport(entry, surroundings);
              case "http", "streamable-http", "sse" ->
                  remote(entry, type.equals("sse"), surroundings);
              default ->
                  throw new IOException(
                      "the type '" + type + "' is not supported. Use stdio, http or sse.");
            };
    return new SdkConnection(transport, entry, surroundings, onToolsChanged);
  }

  private static McpClientTransport remote(
      ServerEntry entry, boolean sse, McpConnection.Surroundings surroundings) throws IOException {
    HttpUrl url = HttpUrl.parse(Json.text(entry.config(), "url"));
    if (url == null) {
      throw new IOException("its url must start with http:// or https://.");
    }
    String base = url.newBuilder().encodedPath("/").query(null).toString();
    String path = url.encodedPath() + (url.encodedQuery() == null ? "" : "?" + url.encodedQuery());
    HttpRequest.Builder request = HttpRequest.newBuilder();
    Json.textMap(entry.config().path("headers"))
        .forEach(
            (name, value) -> {
              try {
                request.header(name, value);
              } catch (IllegalArgumentException holdsTheValue) {
                throw new DeputyException(
                    "its header " + name + " is one that HTTP forbids, or holds a line break.");
              }
            });
    HttpClient.Builder client = surroundings.http().apply(url.uri());
    return sse
        ? HttpClientSseClientTransport.builder(base)
            .sseEndpoint(path)
            .clientBuilder(client)
            .requestBuilder(request)
            .jsonMapper(SdkConnection.JSON)
            .build()
        : HttpClientStreamableHttpTransport.builder(base)
            .endpoint(path)
            .clientBuilder(client)
            .requestBuilder(request)
            .jsonMapper(SdkConnection.JSON)
            .build();
  }
}
