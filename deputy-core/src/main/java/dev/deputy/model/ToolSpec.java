package dev.deputy.model;

import dev.deputy.base.Json;
import tools.jackson.databind.JsonNode;

/** A tool as the model sees it. The schema is JSON Schema. */
public record ToolSpec(String name, String description, JsonNode schema) {
  /** A tool whose input is this record. */
  public static ToolSpec of(String name, String description, Class<? extends Record> input) {
    return new ToolSpec(name, description, Json.inputSchema(input));
  }

  /** Whether the provider runs it. The schema is then the provider's whole declaration of it. */
  public boolean runsAtProvider() {
    return schema.path("type").asString("").startsWith("web_search_");
  }
}
