package dev.deputy.servers;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import dev.deputy.util.CommandOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** A server's {@code headers}, overridden by those that its {@code headersHelper} prints. */
record HeadersHelper(ServerEntry entry, McpConnection.Surroundings surroundings)
    implements McpConnection.Headers {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(10);

  @Override
  public Map<String, String> get() throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(Json.textMap(entry.config().path("headers")));
    String command = Json.text(entry.config(), "headersHelper");
    if (!command.isEmpty()) {
      headers.putAll(printedBy(command));
    }
    headers.forEach(
        (name, value) -> {
          if (name.matches("(?i).*(auth|token|key|secret).*")) {
            surroundings.secrets().accept(value.replaceFirst("^\\w+ ", ""));
          }
        });
    return headers;
  }

  private Map<String, String> printedBy(String command) throws IOException {
    Map<String, String> env = new HashMap<>(surroundings.env());
    env.put("CLAUDE_CODE_MCP_SERVER_NAME", entry.name());
    env.put("CLAUDE_CODE_MCP_SERVER_URL", Json.text(entry.config(), "url"));
    try {
      JsonNode printed =
          Json.parseOrMissing(CommandOutput.of(command, env, surroundings.cwd(), TIME_LIMIT));
      if (!printed.isObject()) {
        throw new IOException("it must print a JSON object of headers");
      }
      return Json.textMap(printed);
    } catch (IOException | InterruptedException e) {
      throw new IOException("its headersHelper failed: " + DeputyException.describe(e), e);
    }
  }
}
