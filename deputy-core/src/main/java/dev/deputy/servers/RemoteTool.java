package dev.deputy.servers;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.ToolSpec;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A tool as its server lists it.
 *
 * @param name what the server calls it
 * @param readOnly whether the server says that it changes nothing
 */
public record RemoteTool(String name, ToolSpec spec, boolean readOnly) {
  /** The longest name that every protocol takes. */
  private static final int MAX_NAME = 64;

  private static final Pattern PROPERTY = Pattern.compile("[\\w.-]{1,64}");

  static RemoteTool of(String prefix, JsonNode listed) {
    String name = Json.text(listed, "name");
    ObjectNode schema = Json.object("type", "object", "properties", Json.object());
    listed.path("inputSchema").properties().stream()
        .filter(member -> !member.getKey().equals("$schema"))
        .forEach(member -> schema.set(member.getKey(), member.getValue()));
    return new RemoteTool(
        name,
        new ToolSpec(
            prefix + "__" + name.replaceAll("[^\\w-]", "_"),
            Text.first(Json.text(listed, "description"), 2000),
            schema),
        listed.path("annotations").path("readOnlyHint").asBoolean(false));
  }

  /**
   * Whether providers take it as a tool of its own. They refuse a long name, a schema that is a
   * choice at the top, unusual property names and the tuples of draft 7.
   */
  public boolean canBeDeclared() {
    return spec.name().length() <= MAX_NAME
        && Stream.of("anyOf", "oneOf", "allOf").noneMatch(spec.schema()::has)
        && spec.schema().path("properties").propertyNames().stream()
            .allMatch(PROPERTY.asMatchPredicate())
        && spec.schema().findValues("items").stream().noneMatch(JsonNode::isArray);
  }
}
