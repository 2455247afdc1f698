package dev.deputy.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import java.io.IOException;
import java.util.function.Consumer;

/** Picks the transport that a server's entry asks for. */
public final class Connector implements McpConnection.Factory {
  @Override
  public McpConnection create(
      ServerEntry entry,
      McpConnection.Surroundings surroundings,
      McpConnection.Headers headers,
      Consumer<String> onNotification)
      throws IOException {
    String type =
        requireNonNullElse(
            Json.text(entry.config().path("type")), entry.config().has("url") ? "http" : "stdio");
    var inbox = new Inbox();
    Transport transport =
        entry.exchange() != null
            ? new HostTransport(entry.exchange(), inbox)
            : switch (type) {
              case "stdio" -> new ProcessTransport(entry, surroundings, inbox);
              case "http", "streamable-http" ->
                  new HttpTransport(new Site(entry, surroundings, headers), inbox);
              case "sse" -> new SseTransport(new Site(entry, surroundings, headers), inbox);
              default ->
                  throw new IOException(
                      "the type '" + type + "' is not supported. Use stdio, http or sse.");
            };
    return new Client(transport, inbox, entry, surroundings, onNotification);
  }

  @Override
  public void logIn(
      ServerEntry entry, McpConnection.Surroundings surroundings, McpConnection.Browser browser)
      throws IOException, InterruptedException {
    if (!entry.config().has("url")) {
      throw new IOException(
          "The server " + entry.name() + " runs on this machine, and has no login.");
    }
    new Login(entry, surroundings).run(browser);
  }

  @Override
  public boolean logOut(ServerEntry entry, McpConnection.Surroundings surroundings)
      throws IOException {
    return entry.config().has("url") && new Tokens(Site.urlOf(entry), surroundings).delete();
  }
}
