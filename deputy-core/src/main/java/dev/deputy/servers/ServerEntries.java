package dev.deputy.servers;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.permission.Wildcard;
import dev.deputy.settings.Settings;
import dev.deputy.spi.ServerEntry;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Reads servers' entries, and judges them against the settings. */
public final class ServerEntries {
  private ServerEntries() {}

  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::-([^}]*))?}");

  public static ServerEntry of(
      String name,
      String origin,
      JsonNode written,
      Map<String, String> env,
      Consumer<String> notices) {
    Consumer<String> notice =
        text -> notices.accept(origin + ": the MCP server " + name + " " + text);
    return new ServerEntry(name, origin, expand(written, env, notice), null);
  }

  private static JsonNode expand(JsonNode node, Map<String, String> env, Consumer<String> notice) {
    if (node.isObject()) {
      ObjectNode copy = Json.object();
      node.properties()
          .forEach(member -> copy.set(member.getKey(), expand(member.getValue(), env, notice)));
      return copy;
    }
    if (!node.isString()) {
      return node.isArray()
          ? Json.array().addAll(node.valueStream().map(item -> expand(item, env, notice)).toList())
          : node;
    }
    return StringNode.valueOf(
        VARIABLE
            .matcher(node.stringValue())
            .replaceAll(
                found -> {
                  String value = env.get(found.group(1));
                  if (value == null && found.group(2) == null) {
                    notice.accept(
                        "uses " + found.group(1) + ", which is not set or is a provider's key.");
                  }
                  return Matcher.quoteReplacement(
                      found.group(2) != null && (value == null || value.isEmpty())
                          ? found.group(2)
                          : requireNonNullElse(value, found.group()));
                }));
  }

  /** Whether {@code allowedMcpServers} and {@code deniedMcpServers} let it run. */
  public static boolean isPermitted(ServerEntry entry, Settings settings) {
    JsonNode allowed = settings.allowedServers();
    return settings.deniedServers().stream().noneMatch(rule -> matches(entry, rule))
        && (allowed.isMissingNode()
            || allowed.valueStream().anyMatch(rule -> matches(entry, rule)));
  }

  private static boolean matches(ServerEntry entry, JsonNode rule) {
    return entry.name().equals(rule.isString() ? rule.stringValue() : Json.text(rule, "serverName"))
        || (rule.has("serverCommand")
            && Json.texts(rule.path("serverCommand")).equals(entry.command()))
        || (rule.has("serverUrl")
            && entry.config().has("url")
            && Wildcard.matches(Json.text(rule, "serverUrl"), Json.text(entry.config(), "url")));
  }
}
