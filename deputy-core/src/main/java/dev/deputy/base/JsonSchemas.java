package dev.deputy.base;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The JSON Schema that a model is shown for a Java type. A type that {@link Records} cannot read
 * back throws.
 */
final class JsonSchemas {
  private final boolean allowsNull;
  private final Deque<Class<?>> open = new ArrayDeque<>();

  private JsonSchemas(boolean allowsNull) {
    this.allowsNull = allowsNull;
  }

  /** For a tool's input, where an optional member is simply left out. */
  static ObjectNode ofInput(Type type) {
    return new JsonSchemas(false).of(type);
  }

  /** For a report, which is validated, so an optional member may also be null. */
  static ObjectNode ofReport(Type type) {
    return new JsonSchemas(true).of(type);
  }

  private ObjectNode of(Type generic) {
    Class<?> type = Records.raw(generic);
    if (Records.isAnnotated(type)) {
      return JacksonTypes.schema(generic, allowsNull);
    }
    if (type.isRecord()) {
      return ofRecord(type);
    }
    if (type.isArray() || Collection.class.isAssignableFrom(type)) {
      return Json.object(
          "type",
          "array",
          "items",
          of(type.isArray() ? type.getComponentType() : Records.argument(generic, 0)));
    }
    if (Map.class.isAssignableFrom(type)) {
      return Json.object(
          "type", "object", "additionalProperties", of(Records.argument(generic, 1)));
    }
    if (type.isEnum()) {
      return Json.object("type", "string", "enum", Records.names(type));
    }
    return switch (type.getSimpleName()) {
      case "int", "Integer", "long", "Long", "short", "Short", "BigInteger" ->
          Json.object("type", "integer");
      case "double", "Double", "float", "Float", "BigDecimal" -> Json.object("type", "number");
      case "boolean", "Boolean" -> Json.object("type", "boolean");
      case "ObjectNode" -> Json.object("type", "object");
      case "JsonNode", "Object" -> Json.object();
      case "LocalDate" -> Json.object("type", "string", "format", "date");
      case "String", "Path", "URI", "UUID" -> Json.object("type", "string");
      default -> {
        if (!type.getPackageName().equals("java.time")) {
          throw unsupported(
              type, "Use text, numbers, dates, enums, lists, maps, records and @Nullable");
        }
        yield Json.object("type", "string", "description", "An ISO 8601 " + type.getSimpleName());
      }
    };
  }

  private ObjectNode ofRecord(Class<?> type) {
    if (open.contains(type)) {
      throw unsupported(type, "A record cannot contain itself");
    }
    open.push(type);
    ObjectNode properties = Json.object();
    List<String> required = new ArrayList<>();
    for (Records.Part part : Records.parts(type)) {
      ObjectNode property = of(part.component().getGenericType());
      properties.set(
          part.name(), part.doc().isEmpty() ? property : property.put("description", part.doc()));
      if (!part.optional()) {
        required.add(part.name());
      } else if (allowsNull && property.has("type")) {
        property.set("type", Json.array().add(property.path("type")).add("null"));
        if (property.path("enum") instanceof ArrayNode choices) {
          choices.addNull();
        }
      }
    }
    open.pop();
    return Json.object(
        "type",
        "object",
        "properties",
        properties,
        "required",
        required.isEmpty() ? null : required);
  }

  private DeputyException unsupported(Class<?> type, String fix) {
    return new DeputyException(
        type.getSimpleName()
            + " in "
            + open.stream().map(Class::getSimpleName).collect(joining(" in "))
            + " has no JSON Schema. "
            + fix
            + ".");
  }
}
