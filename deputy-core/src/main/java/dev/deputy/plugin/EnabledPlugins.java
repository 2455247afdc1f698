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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Finds the plugins that a project runs with. */
public final class EnabledPlugins {
  private EnabledPlugins() {}

  /**
   * Those in the given folders, then Deputy's own installs, then Claude Code's that the settings
   * enable.
   *
   * @param withInstalls whether the user's own files count
   */
  public static List<Plugin> load(
      Host host,
      Path cwd,
      Settings settings,
      List<Path> given,
      boolean withInstalls,
      Consumer<String> notices) {
    List<Copy> copies = new ArrayList<>();
    for (Path folder : given) {
      if (!Files.isDirectory(folder)) {
        throw new DeputyException(
            "--plugin-dir: " + folder + " is not a folder. Unpack a zip first.");
      }
      copies.add(new Copy("", Disk.real(folder), Json.object()));
    }
    Path state = host.stateFolder();
    JsonNode switches = settings.enabledPlugins();
    List<Copy> installs = state == null ? List.of() : Registry.installsIn(state);
    installs.stream()
        .filter(copy -> switches.path(copy.id()).asBoolean(withInstalls))
        .forEach(copies::add);
    ClaudePlugins claude =
        host.claudeFolder() == null ? null : new ClaudePlugins(host.claudeFolder(), host);
    for (String id : switches.propertyNames()) {
      if (switches.path(id).asBoolean(false)
          && installs.stream().noneMatch(copy -> copy.id().equals(id))) {
        Optional.ofNullable(claude)
            .flatMap(found -> found.find(id, cwd))
            .ifPresentOrElse(
                copies::add,
                () ->
                    notices.accept(
                        "The plugin "
                            + id
                            + " is enabled but not installed. See deputy plugin --help."));
      }
    }
    Map<String, Plugin> plugins = new LinkedHashMap<>();
    for (Copy copy : copies) {
      if (!Files.isDirectory(copy.root())) {
        throw new DeputyException(
            "The files of the plugin "
                + copy.id()
                + " are gone from "
                + copy.root()
                + ". Install it again, or uninstall it.");
      }
      Plugin plugin = copy.read();
      if (!plugins.containsKey(plugin.name())) {
        plugin.losses().forEach(notices);
        String dataName =
            (copy.id().isEmpty() ? plugin.name() : copy.id()).replaceAll("[^\\w-]", "-");
        Path data =
            claude != null && Files.isDirectory(claude.dataFolder(dataName))
                ? claude.dataFolder(dataName)
                : requireNonNullElse(state, copy.root()).resolve("plugin-data").resolve(dataName);
        try {
          if (state != null) {
            Disk.privateFolder(data);
          }
        } catch (IOException e) {
          notices.accept(
              "The plugin "
                  + plugin.name()
                  + " has no data folder: "
                  + DeputyException.describe(e));
        }
        plugins.put(
            plugin.name(),
            new Plugin(
                plugin.name(),
                plugin.root(),
                plugin.manifest(),
                Map.of(
                    "CLAUDE_PLUGIN_ROOT",
                    plugin.root().toString(),
                    "CLAUDE_PLUGIN_DATA",
                    data.toString(),
                    "CLAUDE_PROJECT_DIR",
                    cwd.toString())));
      }
    }
    return List.copyOf(plugins.values());
  }
}
