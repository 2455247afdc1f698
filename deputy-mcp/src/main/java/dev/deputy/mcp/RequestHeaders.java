package dev.deputy.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Json;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/** The headers in which a stateless request repeats parts of its body, for gateways to route by. */
final class RequestHeaders {
  private final Map<String, JsonNode> schemas = new ConcurrentHashMap<>();

  void learn(JsonNode tools) {
    tools.forEach(tool -> schemas.put(Json.text(tool, "name"), tool.path("inputSchema")));
  }

  Map<String, String> of(String method, JsonNode params) {
    Map<String, String> headers = new HashMap<>(Map.of("Mcp-Method", method));
    String name = Json.text(params, params.has("uri") ? "uri" : "name");
    if (!name.isEmpty()) {
      headers.put("Mcp-Name", encoded(name));
    }
    if (method.equals("tools/call")) {
      addMarked(schemas.getOrDefault(name, Json.object()), params.path("arguments"), headers);
    }
    return headers;
  }

  private static void addMarked(JsonNode schema, JsonNode value, Map<String, String> headers) {
    String text = Json.text(value);
    if (schema.has("x-mcp-header") && text != null) {
      headers.put("Mcp-Param-" + Json.text(schema, "x-mcp-header"), encoded(text));
    }
    schema
        .path("properties")
        .properties()
        .forEach(
            property -> addMarked(property.getValue(), value.path(property.getKey()), headers));
  }

  private static String encoded(String text) {
    return text.matches("(?!=\\?base64\\?)[!-~]([ -~]*[!-~])?")
        ? text
        : "=?base64?" + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)) + "?=";
  }
}
