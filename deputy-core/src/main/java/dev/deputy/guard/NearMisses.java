package dev.deputy.guard;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Puts a tool's input into the shape of its schema, where what the model meant is plain. It runs
 * before hooks and rules, so they judge what the tool will get.
 */
final class NearMisses {
  /** The one optional input of a built-in tool that means something when it is empty. */
  private static final String MAY_BE_EMPTY = "new_source";

  private final boolean builtIn;

  private NearMisses(boolean builtIn) {
    this.builtIn = builtIn;
  }

  /** For an outside tool, empty text or a comma may be meant as it stands. */
  static ObjectNode correct(ObjectNode input, JsonNode schema, boolean builtIn) {
    return new NearMisses(builtIn).members(input, schema);
  }

  private ObjectNode members(JsonNode input, JsonNode schema) {
    JsonNode properties = schema.path("properties");
    ObjectNode corrected = Json.object();
    for (var member : input.properties()) {
      String name =
          properties.has(member.getKey()) ? member.getKey() : meant(member.getKey(), input, schema);
      JsonNode property = properties.path(name);
      if (!isLeftOut(name, member.getValue(), property)
          || Json.texts(schema.path("required")).contains(name)) {
        corrected.set(name, value(member.getValue(), property));
      }
    }
    return corrected;
  }

  /** The property that an unknown member stands for, such as filePath or path for file_path. */
  private String meant(String written, JsonNode input, JsonNode schema) {
    return schema.path("properties").propertyNames().stream()
        .filter(name -> !input.has(name))
        .filter(
            name ->
                Text.key(name).equals(Text.key(written))
                    || (builtIn && name.endsWith("_" + written)))
        .findFirst()
        .orElse(written);
  }

  private boolean isLeftOut(String name, JsonNode value, JsonNode property) {
    List<String> types = Json.texts(property.path("type"));
    if (types.contains("string") && builtIn && value.isArray() && value.isEmpty()) {
      return true;
    }
    if (value.isNull() || (!types.contains("string") && value.asString("").equals("null"))) {
      return !types.isEmpty() && !types.contains("null");
    }
    if (!value.isString() || !value.stringValue().isEmpty() || types.isEmpty()) {
      return false;
    }
    return property.has("enum")
        ? !Json.texts(property.path("enum")).contains("")
        : !types.contains("string") || (builtIn && !name.equals(MAY_BE_EMPTY));
  }

  private JsonNode value(JsonNode value, JsonNode schema) {
    List<String> types = Json.texts(schema.path("type"));
    JsonNode read =
        value.isString() && !types.isEmpty() && !types.contains("string")
            ? parsed(value, types)
            : value;
    if (read.isObject() && schema.has("properties")) {
      return members(read, schema);
    }
    return read.isArray() && schema.path("items").isObject()
        ? Json.array()
            .addAll(read.valueStream().map(item -> value(item, schema.path("items"))).toList())
        : read;
  }

  private JsonNode parsed(JsonNode written, List<String> types) {
    String text = written.stringValue().strip();
    JsonNode parsed =
        Json.parseOrMissing(types.contains("boolean") ? text.toLowerCase(Locale.ROOT) : text);
    if ((parsed.isNumber() && (types.contains("integer") || types.contains("number")))
        || (parsed.isBoolean() && types.contains("boolean"))
        || (parsed.isArray() && types.contains("array"))
        || (parsed.isObject() && types.contains("object"))) {
      return parsed;
    }
    if (!types.contains("array") || text.startsWith("[")) {
      return written;
    }
    return Json.tree(
        builtIn && !text.startsWith("{") ? List.of(text.split("\\s*,\\s*")) : List.of(text));
  }
}
