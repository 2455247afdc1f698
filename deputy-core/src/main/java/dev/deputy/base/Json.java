package dev.deputy.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * JSON trees over Jackson's streaming layer. A {@code JsonMapper}, which {@code JsonNode.toString}
 * also starts, would add 40 ms to every run.
 */
public final class Json {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final JsonFactory FACTORY =
      JsonFactory.builder().disable(StreamWriteFeature.AUTO_CLOSE_TARGET).build();

  private Json() {}

  /** An object of alternating keys and values. Null values are left out. */
  public static ObjectNode object(@Nullable Object... keysAndValues) {
    ObjectNode object = NODES.objectNode();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      Object value = keysAndValues[i + 1];
      if (value != null) {
        object.set(String.valueOf(keysAndValues[i]), Records.toJson(value));
      }
    }
    return object;
  }

  /** Text, numbers, paths, enums, collections, maps and records as a tree. */
  public static JsonNode tree(@Nullable Object value) {
    return Records.toJson(value);
  }

  /** Builds a value, or throws a {@link DeputyException} that names the member at fault. */
  public static <T> T read(JsonNode json, Class<T> type) {
    return Records.fromJson(json, type);
  }

  /** The JSON Schema of a tool's input, where an optional member is simply left out. */
  public static ObjectNode inputSchema(Class<? extends Record> type) {
    return JsonSchemas.ofInput(type);
  }

  /** The JSON Schema of a report, which is validated, so an optional member may also be null. */
  public static ObjectNode reportSchema(Class<? extends Record> type) {
    return JsonSchemas.ofReport(type);
  }

  /** The constant that this text names, whatever its letter case and separators, or null. */
  public static <E> @Nullable E constant(Class<E> type, String text) {
    return Records.constant(type, text);
  }

  /** A constant as it is written in JSON. */
  public static String name(Enum<?> constant) {
    return Records.name(constant);
  }

  public static List<String> names(Class<?> constants) {
    return Records.names(constants);
  }

  public static ArrayNode array() {
    return NODES.arrayNode();
  }

  /** A scalar as text; null for anything else. */
  public static @Nullable String text(JsonNode node) {
    return node.isValueNode() && !node.isNull() ? node.asString() : null;
  }

  /** A scalar member as text; empty if there is none. */
  public static String text(JsonNode node, String key) {
    return requireNonNullElse(text(node.path(key)), "");
  }

  /** The scalars of a list, or a lone scalar as a list of one. */
  public static List<String> texts(JsonNode node) {
    List<String> texts = new ArrayList<>();
    for (JsonNode item : node.isArray() ? node : List.of(node)) {
      String text = text(item);
      if (text != null) {
        texts.add(text);
      }
    }
    return texts;
  }

  /** The scalar members of an object. */
  public static Map<String, String> textMap(JsonNode node) {
    Map<String, String> map = new LinkedHashMap<>();
    node.properties().forEach(member -> map.put(member.getKey(), text(node, member.getKey())));
    return map;
  }

  /** Parses one value, or throws {@link JacksonException}. */
  public static JsonNode parse(String text) {
    return parse(FACTORY, text);
  }

  /** Parses one value, or gives a missing node if the text is not JSON. */
  public static JsonNode parseOrMissing(String text) {
    try {
      return parse(text);
    } catch (JacksonException e) {
      return NODES.missingNode();
    }
  }

  /**
   * Parses an object that a person typed: comments and trailing commas pass, a repeated key does
   * not.
   */
  public static ObjectNode parseConfig(String text, String origin) {
    JsonFactory lenient =
        JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();
    try {
      if ((text.isBlank() ? object() : parse(lenient, text)) instanceof ObjectNode object) {
        return object;
      }
      throw new DeputyException(origin + ":1: expected a JSON object in { }. Fix or remove it.");
    } catch (JacksonException e) {
      int line = e.getLocation() == null ? 1 : Math.max(1, e.getLocation().getLineNr());
      throw new DeputyException(
          origin
              + ":"
              + line
              + ": not valid JSON ("
              + e.getOriginalMessage()
              + "). Fix or remove it.",
          e);
    }
  }

  /** Reads a configuration file; one that does not exist is empty. */
  public static ObjectNode readConfig(Path file) {
    try {
      return Files.exists(file)
          ? parseConfig(TextFile.read(file, 256 << 20).text(), file.toString())
          : object();
    } catch (IOException e) {
      throw new DeputyException(DeputyException.describe(e), e);
    }
  }

  /** Reads a flag's value that is either inline JSON or the path of a file. */
  public static ObjectNode inlineOrFile(String value, Path base, String flag) {
    if (value.strip().startsWith("{")) {
      return parseConfig(value, flag);
    }
    if (!Files.isRegularFile(base.resolve(value))) {
      throw new DeputyException(flag + ": '" + value + "' is neither a JSON object nor a file.");
    }
    return readConfig(base.resolve(value));
  }

  private static JsonNode parse(JsonFactory factory, String text) {
    try (JsonParser parser = factory.createParser(ObjectReadContext.empty(), text)) {
      parser.nextToken();
      JsonNode value = read(parser);
      if (parser.nextToken() != null) {
        throw new tools.jackson.core.exc.StreamReadException(parser, "Text follows the value");
      }
      return value;
    }
  }

  private static JsonNode read(JsonParser parser) {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      ObjectNode object = NODES.objectNode();
      for (String key = parser.nextName(); key != null; key = parser.nextName()) {
        parser.nextToken();
        object.set(key, read(parser));
      }
      return object;
    }
    if (token == JsonToken.START_ARRAY) {
      ArrayNode array = array();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        array.add(read(parser));
      }
      return array;
    }
    if (token == null) {
      throw new tools.jackson.core.exc.StreamReadException(parser, "No value");
    }
    return switch (token) {
      case VALUE_STRING -> NODES.stringNode(parser.getString());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Records.toJson(parser.getNumberValueExact());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
      default -> NODES.nullNode();
    };
  }

  /** Any value that {@link #tree} takes, on one line. */
  public static String write(Object value) {
    var out = new ByteArrayOutputStream();
    write(Records.toJson(value), out);
    return out.toString(UTF_8);
  }

  public static void write(JsonNode node, OutputStream out) {
    try (JsonGenerator generator = FACTORY.createGenerator(ObjectWriteContext.empty(), out)) {
      write(node, generator);
    }
  }

  private static void write(JsonNode node, JsonGenerator out) {
    switch (node.getNodeType()) {
      case OBJECT -> {
        out.writeStartObject();
        for (var member : node.properties()) {
          out.writeName(member.getKey());
          write(member.getValue(), out);
        }
        out.writeEndObject();
      }
      case ARRAY -> {
        out.writeStartArray();
        for (JsonNode item : node) {
          write(item, out);
        }
        out.writeEndArray();
      }
      case STRING -> out.writeString(node.stringValue());
      case NUMBER -> out.writeNumber(node.asString());
      case BOOLEAN -> out.writeBoolean(node.booleanValue());
      default -> out.writeNull();
    }
  }

  /**
   * The JSON that a model's answer consists of, with or without a code fence; else a missing node.
   */
  public static JsonNode objectIn(String answer) {
    return parseOrMissing(answer.strip().replaceFirst("(?s)^```\\w*\\s(.*)```$", "$1"));
  }
}
