package dev.deputy.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Deputy's own marketplaces and installs. It is one file, so a change happens whole or not at all.
 * The names here are a stored format.
 */
record Registry(int format, Map<String, Market> marketplaces, Map<String, Install> plugins) {
  private static final int FORMAT = 1;

  /**
   * @param folder its clone among the copies, or the user's own folder
   */
  record Market(String source, String folder) {}

  /**
   * @param folder its name among the copies. It is random, so that no manifest has a say in a path
   */
  record Install(String folder, String version, String commit, JsonNode entry, boolean enabled) {}

  static Path home(Path state) {
    return state.resolve("plugins");
  }

  static Path copies(Path state) {
    return home(state).resolve("copies");
  }

  private static Path file(Path state) {
    return home(state).resolve("installed.json");
  }

  static Registry read(Path state) {
    JsonNode json = Json.readConfig(file(state));
    if (json.path("format").asInt(0) > FORMAT) {
      throw new DeputyException(file(state) + " was written by a newer Deputy. Upgrade this one.");
    }
    Registry stored =
        json.isEmpty() ? new Registry(FORMAT, Map.of(), Map.of()) : Json.read(json, Registry.class);
    return new Registry(FORMAT, new TreeMap<>(stored.marketplaces), new TreeMap<>(stored.plugins));
  }

  /** The enabled ones. */
  static List<Copy> installsIn(Path state) {
    return read(state).plugins.entrySet().stream()
        .filter(each -> each.getValue().enabled)
        .map(
            each ->
                new Copy(
                    each.getKey(),
                    Disk.real(copies(state).resolve(each.getValue().folder)),
                    each.getValue().entry))
        .toList();
  }

  Set<String> folders() {
    return Stream.concat(
            marketplaces.values().stream().map(Market::folder),
            plugins.values().stream().map(Install::folder))
        .collect(Collectors.toSet());
  }

  void write(Path state) throws IOException {
    Disk.replace(file(state), Json.write(this).getBytes(UTF_8));
  }
}
