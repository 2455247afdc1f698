package dev.deputy.definition;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.permission.Rule;
import dev.deputy.tool.ToolNames;
import dev.deputy.util.Glob;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads a field's value however people type it. One that cannot be read throws, with the fix. */
final class FieldValues {
  private static final Rule.Anchors ANYWHERE = new Rule.Anchors(Path.of("/"), Path.of("/"), null);

  private FieldValues() {}

  static String text(JsonNode value) {
    String text = Json.text(value);
    if (text == null || text.isBlank()) {
      throw new DeputyException(
          value.isContainer() ? "it must be text; put it in quotes" : "it is empty; fill it in");
    }
    return text.strip();
  }

  static String name(JsonNode value) {
    String name = text(value);
    if (name.equals("fork")) {
      throw new DeputyException("fork is the name of a copy of the parent. Choose another");
    }
    if (name.length() > 256
        || name.contains(":")
        || name.chars().anyMatch(Character::isISOControl)) {
      throw new DeputyException("use one line of at most 256 characters, without ':'");
    }
    return name;
  }

  static Integer count(JsonNode value) {
    if (!text(value).matches("0*[1-9]\\d{0,8}")) {
      throw new DeputyException("write a whole number above zero");
    }
    return Integer.valueOf(text(value));
  }

  static <E> E choice(JsonNode value, Class<E> type) {
    E constant = Json.constant(type, text(value));
    if (constant == null) {
      throw new DeputyException("use one of " + String.join(", ", Json.names(type)));
    }
    return constant;
  }

  static Boolean isolation(JsonNode value) {
    if (!Set.of("worktree", "none", "false").contains(Text.key(text(value)))) {
      throw new DeputyException("the only kind is worktree");
    }
    return Text.key(text(value)).equals("worktree");
  }

  /**
   * A YAML list, or text with commas. A flow list that YAML rejects, as it does {@code [*.md]}, is
   * read too.
   */
  static List<String> list(JsonNode value) {
    if (value.isObject() || (value.isArray() && Json.texts(value).size() < value.size())) {
      throw new DeputyException("write a list of plain entries, such as [a, b]");
    }
    if (value.isArray()) {
      return Json.texts(value).stream()
          .map(String::strip)
          .filter(entry -> !entry.isEmpty())
          .toList();
    }
    String text = requireNonNullElse(Json.text(value), "").strip();
    List<String> entries = new ArrayList<>();
    for (String entry :
        ToolNames.split(
            text.startsWith("[") && text.endsWith("]")
                ? text.substring(1, text.length() - 1)
                : text,
            ",，、;\n")) {
      entries.add(
          "-\"'".indexOf(entry.charAt(0)) < 0
              ? entry
              : entry.replaceFirst("^- +", "").replaceFirst("^([\"'])(.*)\\1$", "$2"));
    }
    return entries;
  }

  static List<String> toolList(JsonNode value) {
    List<String> entries = list(value);
    if (entries.size() == 1 && !value.isArray()) {
      entries = ToolNames.split(entries.getFirst());
    }
    for (String entry : entries) {
      for (String part : ToolNames.split(entry)) {
        if (new Rule(part, "an entry", ANYWHERE, false)
            .tool()
            .chars()
            .anyMatch(c -> "[]{}\"'“”„".indexOf(c) >= 0)) {
          throw new DeputyException(
              "cannot read '"
                  + part
                  + "'. Write names with commas between them, such as Read, Grep");
        }
      }
    }
    return entries;
  }

  static List<String> patterns(JsonNode value) {
    List<String> patterns =
        list(value).stream().map(pattern -> pattern.replace('\\', '/')).toList();
    for (String pattern : patterns) {
      if (pattern.startsWith("!")) {
        throw new DeputyException("list only what may be changed; '!' patterns are not supported");
      }
      var unused = Glob.of(pattern);
    }
    return patterns;
  }

  static Budget budget(JsonNode value) {
    ObjectNode parts = Json.object();
    value.properties().forEach(part -> parts.set(Text.key(part.getKey()), part.getValue()));
    if (parts.isEmpty()
        || !Set.of("usd", "tokens", "seconds").containsAll(parts.propertyNames())
        || parts.valueStream().anyMatch(JsonNode::isNull)) {
      throw new DeputyException(
          "write any of usd, tokens and seconds, such as {usd: 0.5, tokens: 200000}");
    }
    return Json.read(parts, Budget.class);
  }

  static JsonNode servers(JsonNode value) {
    ObjectNode servers = Json.object();
    for (JsonNode item : value.isArray() ? value : List.of(value)) {
      if (item instanceof ObjectNode inline) {
        servers.setAll(inline);
      } else {
        list(item).forEach(servers::putNull);
      }
    }
    return servers;
  }
}
