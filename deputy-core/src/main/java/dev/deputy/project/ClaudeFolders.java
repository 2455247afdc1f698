package dev.deputy.project;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.SettingSource;
import dev.deputy.catalog.AgentFolders.Folder;
import dev.deputy.definition.Origin.Source;
import dev.deputy.plugin.Plugin;
import dev.deputy.settings.Trust;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Where a project's agents, skills and commands can be. */
record ClaudeFolders(
    Host host,
    Path cwd,
    Set<SettingSource> sources,
    List<Path> added,
    List<Plugin> plugins,
    Trust trust) {
  /**
   * Each {@code .claude} subfolder of this name: managed, the project's from the nearest up, added,
   * the user's, the plugins'.
   */
  List<Folder> named(String name) {
    List<Folder> folders = new ArrayList<>();
    Path user = host.claudeFolder();
    if (host.managed() != null) {
      folders.add(
          new Folder(Source.MANAGED, host.managed().resolve(".claude").resolve(name), null, ""));
    }
    Stream.concat(projectFolders().stream(), added.stream())
        .filter(folder -> user == null || !folder.resolve(".claude").equals(Disk.real(user)))
        .forEach(
            folder ->
                folders.add(
                    new Folder(
                        Source.PROJECT,
                        folder.resolve(".claude").resolve(name),
                        folder,
                        "",
                        () -> added.contains(folder) || trust.covers(cwd))));
    if (user != null && sources.contains(SettingSource.USER)) {
      folders.add(new Folder(Source.USER, user.resolve(name), null, ""));
    }
    for (Plugin plugin : plugins) {
      plugin
          .places(name)
          .forEach(
              place -> folders.add(new Folder(Source.PLUGIN, place, plugin.root(), plugin.name())));
    }
    return folders;
  }

  /** The working folder and those above it, unless the project's files are left out. */
  List<Path> projectFolders() {
    return sources.contains(SettingSource.PROJECT) ? host.projectFolders(cwd) : List.of();
  }
}
