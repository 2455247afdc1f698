package dev.deputy.plugin;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A folder of agents, skills, hooks and servers.
 *
 * @param variables what <code>${CLAUDE_PLUGIN_ROOT}</code> and the like stand for
 */
public record Plugin(String name, Path root, JsonNode manifest, Map<String, String> variables) {
  private static final Set<String> UNSUPPORTED =
      Set.of("lspServers", "outputStyles", "workflows", "userConfig", "dependencies");

  /**
   * The plugins in these folders, then those that are installed and enabled. One that cannot be
   * read is reported.
   */
  public static List<Plugin> load(
      Host host, Path cwd, Settings settings, List<Path> given, Consumer<String> notices) {
    Map<String, Plugin> plugins = new LinkedHashMap<>();
    Map<Path, String> ids = new LinkedHashMap<>();
    for (Path folder : given) {
      if (!Files.isDirectory(folder)) {
        throw new DeputyException(
            "--plugin-dir: " + folder + " is not a folder. Unpack a zip first.");
      }
      ids.put(Disk.real(folder), "");
    }
    for (var entry : settings.enabledPlugins().properties()) {
      if (entry.getValue().asBoolean(false)) {
        installed(entry.getKey(), host, cwd)
            .ifPresentOrElse(
                folder -> ids.put(Disk.real(folder), entry.getKey()),
                () ->
                    notices.accept(
                        "The plugin " + entry.getKey() + " is enabled but not installed."));
      }
    }
    ids.forEach(
        (root, id) -> {
          JsonNode manifest = Json.readConfig(root.resolve(".claude-plugin/plugin.json"));
          String name =
              requireNonNullElse(
                  Json.text(manifest.path("name")),
                  id.isEmpty() ? Disk.name(root) : id.split("@")[0]);
          Path data =
              requireNonNullElse(host.stateFolder(), root)
                  .resolve("plugin-data")
                  .resolve((id.isEmpty() ? name : id).replaceAll("[^\\w-]", "-"));
          Path shared =
              home(host)
                  .map(home -> home.resolve("data").resolve(Disk.name(data)))
                  .filter(Files::isDirectory)
                  .orElse(data);
          if (host.stateFolder() != null) {
            try {
              Disk.privateFolder(shared);
            } catch (IOException e) {
              notices.accept(
                  "The plugin " + name + " has no data folder: " + DeputyException.describe(e));
            }
          }
          manifest.propertyNames().stream()
              .filter(UNSUPPORTED::contains)
              .forEach(
                  key ->
                      notices.accept(
                          "The plugin "
                              + name
                              + ": "
                              + key
                              + " is not supported, so it is ignored."));
          plugins.putIfAbsent(
              name,
              new Plugin(
                  name,
                  root,
                  manifest,
                  Map.of(
                      "CLAUDE_PLUGIN_ROOT",
                      root.toString(),
                      "CLAUDE_PLUGIN_DATA",
                      shared.toString(),
                      "CLAUDE_PROJECT_DIR",
                      cwd.toString())));
        });
    return List.copyOf(plugins.values());
  }

  private static Optional<Path> home(Host host) {
    return Optional.ofNullable(host.claudeFolder())
        .map(
            user ->
                user.resolve(
                    requireNonNullElse(host.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR"), "plugins")));
  }

  /** The install record's folder, or else the newest copy in the cache. */
  private static Optional<Path> installed(String id, Host host, Path cwd) {
    return home(host)
        .flatMap(
            home -> {
              JsonNode records =
                  Json.readConfig(home.resolve("installed_plugins.json")).path("plugins").path(id);
              Stream<Path> recorded =
                  (records.isArray() ? records.valueStream() : Stream.of(records))
                      .filter(record -> record.has("installPath"))
                      .sorted(
                          Comparator.comparing(
                              record ->
                                  !record.has("projectPath")
                                      || !cwd.startsWith(Json.text(record, "projectPath"))))
                      .map(record -> home.resolve(Json.text(record, "installPath")));
              String[] parts = id.split("@", 2);
              Stream<Path> cached =
                  Disk.list(
                          home.resolve("cache").resolve(parts[parts.length - 1]).resolve(parts[0]))
                      .stream()
                      .sorted(
                          Comparator.comparingLong((Path copy) -> copy.toFile().lastModified())
                              .reversed());
              return Stream.concat(recorded, cached).filter(Files::isDirectory).findFirst();
            });
  }

  /**
   * Where its agents, commands or skills are. The manifest adds to the usual place for skills, and
   * replaces the others'.
   */
  public List<Path> places(String kind) {
    Stream<String> usual =
        kind.equals("skills") || !manifest.has(kind) ? Stream.of(kind) : Stream.empty();
    return Stream.concat(usual, Json.texts(manifest.path(kind)).stream())
        .map(this::inside)
        .distinct()
        .toList();
  }

  /**
   * The values of {@code hooks} or {@code mcpServers}: from the usual file, and from what the
   * manifest holds or names.
   */
  public List<JsonNode> configs(String key, String usualFile) {
    List<JsonNode> declared =
        manifest.path(key).isArray()
            ? manifest.path(key).valueStream().toList()
            : List.of(manifest.path(key));
    Stream<JsonNode> files =
        Stream.concat(Stream.of(usualFile), Json.texts(manifest.path(key)).stream())
            .map(this::inside)
            .distinct()
            .map(Json::readConfig);
    return Stream.concat(files, declared.stream().filter(JsonNode::isObject))
        .map(config -> config.has(key) ? config.path(key) : config)
        .filter(config -> !config.isEmpty())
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
