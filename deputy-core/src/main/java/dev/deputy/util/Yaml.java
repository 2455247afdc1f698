package dev.deputy.util;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Strict YAML as JSON trees. */
final class Yaml {
  private static final int MAX_VALUES = 100_000;
  private static final int MAX_DEPTH = 64;
  private static final LoadSettings SETTINGS =
      LoadSettings.builder().setSchema(new CoreSchema()).build();

  private int values;

  private Yaml() {}

  /** The mapping's fields, or null if the text is not a valid YAML mapping. */
  static @Nullable List<FrontMatter.Field> fields(String text, int firstLine) {
    try {
      if (!(new Composer(SETTINGS, new ParserImpl(SETTINGS, new StreamReader(SETTINGS, text)))
              .getSingleNode()
              .orElse(null)
          instanceof MappingNode mapping)) {
        return null;
      }
      List<FrontMatter.Field> fields = new ArrayList<>();
      var yaml = new Yaml();
      for (NodeTuple pair : mapping.getValue()) {
        if (!(pair.getKeyNode() instanceof ScalarNode key)) {
          return null;
        }
        JsonNode value =
            pair.getValueNode() instanceof ScalarNode scalar && !scalar.getTag().equals(Tag.NULL)
                ? StringNode.valueOf(scalar.getValue())
                : yaml.toJson(pair.getValueNode(), 0);
        fields.add(
            new FrontMatter.Field(
                key.getValue(),
                value,
                firstLine + key.getStartMark().orElseThrow().getLine(),
                false));
      }
      return fields;
    } catch (YamlEngineException | StackOverflowError e) {
      return null;
    }
  }

  private JsonNode toJson(Node node, int depth) {
    if (++values > MAX_VALUES || depth > MAX_DEPTH) {
      throw new DeputyException(
          "the header has over " + MAX_VALUES + " values or " + MAX_DEPTH + " levels. Simplify it");
    }
    if (node instanceof MappingNode mapping) {
      ObjectNode object = Json.object();
      for (NodeTuple pair : mapping.getValue()) {
        // A repeated key would silently drop the first value, which may be a guard.
        if (!(pair.getKeyNode() instanceof ScalarNode key) || object.has(key.getValue())) {
          throw new YamlEngineException("bad key");
        }
        object.set(key.getValue(), toJson(pair.getValueNode(), depth + 1));
      }
      return object;
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = Json.array();
      sequence.getValue().forEach(item -> array.add(toJson(item, depth + 1)));
      return array;
    }
    String text = ((ScalarNode) node).getValue();
    boolean typed =
        node.getTag().equals(Tag.INT)
            || node.getTag().equals(Tag.FLOAT)
            || node.getTag().equals(Tag.BOOL);
    JsonNode value =
        typed ? Json.parseOrMissing(text.toLowerCase(Locale.ROOT)) : MissingNode.getInstance();
    return node.getTag().equals(Tag.NULL)
        ? NullNode.getInstance()
        : value.isMissingNode() ? StringNode.valueOf(text) : value;
  }
}
