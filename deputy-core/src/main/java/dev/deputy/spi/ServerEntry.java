package dev.deputy.spi;

import dev.deputy.base.Json;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One MCP server's settings, with variables expanded.
 *
 * @param origin where it is declared
 * @param exchange for a server inside the host program: takes a JSON-RPC message and gives the
 *     response
 */
public record ServerEntry(
    String name, String origin, JsonNode config, @Nullable UnaryOperator<JsonNode> exchange) {
  /** What its tools' names start with, before the closing {@code __}. */
  public String prefix() {
    return "mcp__" + name.replaceAll("[^\\w-]", "_");
  }

  public List<String> command() {
    return Stream.concat(
            Json.texts(config.path("command")).stream(), Json.texts(config.path("args")).stream())
        .toList();
  }
}
