package dev.deputy.plugin;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A folder whose {@code marketplace.json} lists plugins. */
record Marketplace(Path root, JsonNode manifest) {
  private static final String FILE = ".claude-plugin/marketplace.json";
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,127}");

  static boolean isIn(Path folder) {
    return Files.isRegularFile(folder.resolve(FILE));
  }

  static Marketplace read(Path root) {
    return new Marketplace(Disk.real(root), Json.readConfig(root.resolve(FILE)));
  }

  /** The same, for one that is new here, and which the user knows by its source. */
  static Marketplace check(Path root, String source) {
    if (!isIn(root) || !Disk.real(root.resolve(FILE)).startsWith(Disk.real(root))) {
      throw new DeputyException(
          source + " has no " + FILE + ". To use a lone plugin, pass its folder to --plugin-dir.");
    }
    Marketplace found = read(root);
    checkName(found.name(), source);
    return found;
  }

  static void checkName(String name, String where) {
    if (!NAME.matcher(name).matches()) {
      throw new DeputyException(
          where
              + " has the name '"
              + Text.line(name, 80)
              + "'. A name holds only letters, digits, dots, dashes and underscores.");
    }
  }

  String name() {
    return Json.text(manifest, "name");
  }

  Stream<JsonNode> entries() {
    return manifest.path("plugins").valueStream();
  }

  Optional<JsonNode> entry(String name) {
    return entries().filter(entry -> Json.text(entry, "name").equals(name)).findFirst();
  }

  /** The path of a plugin that lies in the marketplace itself. */
  String pathOf(String source) {
    return source.startsWith(".") || source.startsWith("/")
        ? source
        : Path.of(Json.text(manifest.path("metadata"), "pluginRoot"), source).toString();
  }

  List<String> losses() {
    List<String> lines = new ArrayList<>();
    for (JsonNode entry : entries().filter(each -> each.path("source").isString()).toList()) {
      Path folder = root.resolve(pathOf(Json.text(entry, "source")));
      try {
        lines.addAll(
            Files.isDirectory(folder)
                ? new Copy(Json.text(entry, "name"), Disk.real(folder), entry).read().losses()
                : List.of(
                    "The plugin "
                        + Json.text(entry, "name")
                        + " has no folder "
                        + Json.text(entry, "source")
                        + "."));
      } catch (DeputyException e) {
        lines.add(DeputyException.describe(e));
      }
    }
    long elsewhere = entries().filter(each -> !each.path("source").isString()).count();
    if (elsewhere > 0) {
      lines.add(
          "Not checked, since their files are elsewhere: "
              + Text.count(elsewhere, "plugin")
              + " of "
              + name()
              + ".");
    }
    return lines;
  }
}
