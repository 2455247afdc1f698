package dev.deputy.plugin;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What Claude Code has installed. Deputy only reads it. */
final class ClaudePlugins {
  private final Path home;
  private final Map<Path, Marketplace> marketplaces = new HashMap<>();

  ClaudePlugins(Path claudeFolder, Host host) {
    home =
        claudeFolder.resolve(
            requireNonNullElse(host.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR"), "plugins"));
  }

  Path dataFolder(String name) {
    return home.resolve("data").resolve(name);
  }

  /** The install record's folder, or else the newest copy in the cache. */
  Optional<Copy> find(String id, Path cwd) {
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
    String market = parts[parts.length - 1];
    Stream<Path> cached =
        Disk.list(home.resolve("cache").resolve(market).resolve(parts[0])).stream()
            .sorted(
                Comparator.comparingLong((Path copy) -> copy.toFile().lastModified()).reversed());
    return Stream.concat(recorded, cached)
        .filter(Files::isDirectory)
        .findFirst()
        .map(root -> new Copy(id, Disk.real(root), entry(parts[0], market, root)));
  }

  private JsonNode entry(String name, String market, Path root) {
    String known =
        Json.text(
            Json.readConfig(home.resolve("known_marketplaces.json"))
                .path(market)
                .path("installLocation"));
    return Stream.of(root, home.resolve(requireNonNullElse(known, "marketplaces/" + market)))
        .filter(Marketplace::isIn)
        .map(folder -> marketplaces.computeIfAbsent(folder, Marketplace::read))
        .filter(found -> found.name().equals(market))
        .flatMap(found -> found.entry(name).stream())
        .findFirst()
        .orElseGet(Json::object);
  }
}
