package dev.deputy.cli;

import static java.util.Objects.requireNonNull;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.SettingSource;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Origin;
import dev.deputy.event.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A project or a plugin, loaded as a session would load it. Nothing of it runs.
 *
 * @param losses what would be ignored or missing, apart from the agent files' own problems
 * @param fault why no session could start with it; else empty
 */
record SetupCheck(List<AgentFile> files, int skills, List<String> losses, String fault) {
  private static final int PLUGIN_DEPTH = 5;

  static SetupCheck of(DeputyBuilder builder) {
    List<String> notices = new CopyOnWriteArrayList<>();
    builder
        .keepSessions(false)
        .trust(true)
        .listener(
            event -> {
              if (event instanceof Event.Notice notice && !notice.debug()) {
                notices.add(notice.text());
              }
            });
    try (Deputy deputy = builder.build()) {
      int skills = deputy.skills().size();
      deputy.servers();
      List<String> losses = List.copyOf(notices);
      return new SetupCheck(
          deputy.agents().files().stream()
              .filter(file -> file.origin().source() != Origin.Source.BUILT_IN)
              .toList(),
          skills,
          losses,
          "");
    } catch (DeputyException e) {
      return new SetupCheck(List.of(), 0, notices, DeputyException.describe(e));
    }
  }

  /**
   * The project that this folder is, and the plugins in or below it. None for a plain folder of
   * agent files.
   */
  static List<SetupCheck> in(Path given, Host host) throws IOException {
    Path folder =
        given.normalize().endsWith(".claude")
            ? requireNonNull(given.normalize().getParent())
            : given.normalize();
    Supplier<DeputyBuilder> alone =
        () -> Deputy.builder().host(new Host(host.env(), null, null, host.clock())).project(folder);
    List<SetupCheck> checks = new ArrayList<>();
    if (Files.isDirectory(folder.resolve(".claude"))) {
      checks.add(
          of(alone.get().settingSources(Set.of(SettingSource.PROJECT, SettingSource.LOCAL))));
    }
    try (Stream<Path> plugins =
        Files.find(
            given,
            PLUGIN_DEPTH,
            (path, attributes) -> attributes.isDirectory() && isPlugin(path))) {
      plugins
          .sorted()
          .forEach(plugin -> checks.add(of(alone.get().settingSources(Set.of()).plugin(plugin))));
    }
    List<String> listed =
        host.home() == null ? List.of() : Deputy.installedPlugins(host).check(folder);
    if (!listed.isEmpty()) {
      checks.add(new SetupCheck(List.of(), 0, listed, ""));
    }
    return checks;
  }

  private static boolean isPlugin(Path folder) {
    return !folder.normalize().endsWith(".claude")
        && Stream.of(".claude-plugin/plugin.json", "hooks/hooks.json", ".lsp.json")
            .map(folder::resolve)
            .anyMatch(Files::isRegularFile);
  }
}
