package dev.deputy.project;

import dev.deputy.base.DeputyException;
import dev.deputy.base.SettingSource;
import dev.deputy.hook.Hook;
import dev.deputy.plugin.Plugin;
import dev.deputy.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** The hooks that bind every agent: those of the settings, the plugins and the host program. */
public final class ConfiguredHooks {
  public final List<Hook> all = new ArrayList<>();
  private final Settings settings;
  private final Path cwd;
  private final Consumer<String> notices;

  ConfiguredHooks(
      Settings settings,
      Path cwd,
      List<Plugin> plugins,
      List<Hook> given,
      Consumer<String> notices) {
    this.settings = settings;
    this.cwd = cwd;
    this.notices = notices;
    Set<List<Object>> seen = new HashSet<>();
    for (Settings.Layer layer : settings.layers()) {
      if (layer.values().has("hooks")
          && (layer.source() == SettingSource.MANAGED
              ? settings.allowsManagedHooks()
              : allowsOwn())) {
        parse(layer.values().path("hooks"), layer.origin()).stream()
            .filter(hook -> seen.add(List.of(hook.event(), hook.matcher(), hook.handler())))
            .map(
                hook ->
                    declaredIn(
                        layer.source() == SettingSource.PROJECT
                                || layer.source() == SettingSource.LOCAL
                            ? layer.base()
                            : cwd,
                        hook))
            .forEach(all::add);
      }
    }
    for (Plugin plugin : allowsOwn() ? plugins : List.<Plugin>of()) {
      plugin
          .hooks()
          .forEach(
              config ->
                  parse(config, "the plugin " + plugin.name())
                      .forEach(hook -> all.add(hook.withVariables(plugin.variables()))));
    }
    all.addAll(given);
  }

  /**
   * A hook finds its scripts from the folder that declared it, also in a session started below
   * that.
   */
  public Hook declaredIn(Path folder, Hook hook) {
    return folder.equals(cwd)
        ? hook
        : hook.withVariables(Map.of("CLAUDE_PROJECT_DIR", folder.toString()));
  }

  public List<Hook> parse(JsonNode config, String origin) {
    try {
      return Hook.parse(config, origin, problem -> notices.accept(origin + ": " + problem));
    } catch (DeputyException e) {
      throw new DeputyException(origin + ": " + e.getMessage() + ".", e);
    }
  }

  public boolean allowsOwn() {
    return settings.allowsOwnHooks();
  }
}
