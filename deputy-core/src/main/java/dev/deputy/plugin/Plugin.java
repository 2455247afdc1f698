package dev.deputy.plugin;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A folder of agents, skills, hooks and servers.
 *
 * @param variables what <code>${CLAUDE_PLUGIN_ROOT}</code> and the like stand for
 */
public record Plugin(String name, Path root, JsonNode manifest, Map<String, String> variables) {
  private static final List<String> PARTS =
      List.of("agents", "commands", "skills", "hooks", "mcpServers");

  /** Set in a manifest whose {@code skills} are all that the plugin has. */
  private static final String PICKS_SKILLS = "picksSkills";

  /** What Deputy lacks: its name in messages, its key in a manifest, and its usual file. */
  private record Feature(String name, String key, @Nullable String file) {}

  private static final List<Feature> UNSUPPORTED =
      List.of(
          new Feature("workflows", "workflows", "workflows"),
          new Feature("LSP servers", "lspServers", ".lsp.json"),
          new Feature("output styles", "outputStyles", "output-styles"),
          new Feature("monitors", "monitors", "monitors"),
          new Feature("default settings", "settings", "settings.json"),
          new Feature("channels", "channels", null),
          new Feature("userConfig", "userConfig", null),
          new Feature("dependencies on other plugins", "dependencies", null));

  /**
   * Its own manifest and its marketplace's entry add up. With {@code strict: false}, the entry is
   * the whole manifest.
   */
  static JsonNode manifestOf(Path root, JsonNode entry) {
    boolean strict = entry.path("strict").asBoolean(true);
    ObjectNode manifest =
        strict ? Json.readConfig(root.resolve(".claude-plugin/plugin.json")) : Json.object();
    for (var member : entry.properties()) {
      JsonNode own = manifest.get(member.getKey());
      if (own == null) {
        manifest.set(member.getKey(), member.getValue());
      } else if (PARTS.contains(member.getKey())) {
        manifest
            .putArray(member.getKey())
            .addAll(Stream.of(own, member.getValue()).flatMap(Plugin::items).toList());
      }
    }
    // Several plugins that share a marketplace's root each name their part of its skills.
    return manifest.put(
        PICKS_SKILLS,
        entry.has("skills") && (!strict || Json.text(entry, "source").matches("\\./?")));
  }

  private static Stream<JsonNode> items(JsonNode value) {
    return value.isArray() ? value.valueStream() : Stream.of(value);
  }

  /**
   * Where its agents, commands or skills are. The manifest adds to the usual place for skills, and
   * replaces the others'.
   */
  public List<Path> places(String kind) {
    boolean usual =
        kind.equals("skills") ? !manifest.path(PICKS_SKILLS).asBoolean(false) : !manifest.has(kind);
    List<String> places = new ArrayList<>(usual ? List.of(kind) : List.of());
    places.addAll(Json.texts(manifest.path(kind)));
    if (usual && kind.equals("skills") && Files.exists(root.resolve("SKILL.md"))) {
      places.add("");
    }
    return places.stream().map(this::inside).distinct().toList();
  }

  public List<JsonNode> hooks() {
    return configs("hooks", "hooks/hooks.json");
  }

  public List<JsonNode> servers() {
    return configs("mcpServers", ".mcp.json");
  }

  /** From the usual file, and from what the manifest holds or names. */
  private List<JsonNode> configs(String key, String usualFile) {
    Stream<JsonNode> files =
        Stream.concat(Stream.of(usualFile), Json.texts(manifest.path(key)).stream())
            .map(this::inside)
            .distinct()
            .map(Json::readConfig);
    return Stream.concat(files, items(manifest.path(key)).filter(JsonNode::isObject))
        .map(config -> config.has(key) ? config.path(key) : config)
        .filter(config -> !config.isEmpty())
        .toList();
  }

  /** A line for each thing in it that Deputy cannot use. */
  List<String> losses() {
    Stream<String> features =
        UNSUPPORTED.stream()
            .filter(
                feature ->
                    manifest.has(feature.key)
                        || (feature.file != null && Files.exists(root.resolve(feature.file))))
            .map(feature -> "has " + feature.name + ", which Deputy does not support");
    Stream<String> missing =
        PARTS.stream()
            .flatMap(part -> Json.texts(manifest.path(part)).stream())
            .filter(path -> !Files.exists(inside(path)))
            .map(path -> "names " + path + ", which it does not hold");
    return Stream.concat(features, missing)
        .map(loss -> "The plugin " + name + " " + loss + ".")
        .toList();
  }

  private Path inside(String path) {
    Path place = root.resolve(path).normalize();
    if (!place.startsWith(root)) {
      throw new DeputyException(
          "The plugin " + name + " names " + path + ", which is outside it. Fix its plugin.json.");
    }
    return place;
  }

  public String expand(String text) {
    String expanded = text;
    for (var variable : variables.entrySet()) {
      expanded = expanded.replace("${" + variable.getKey() + "}", variable.getValue());
    }
    return expanded;
  }
}
