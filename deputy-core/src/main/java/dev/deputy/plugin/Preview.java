package dev.deputy.plugin;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.catalog.AgentFolders;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Origin;
import dev.deputy.hook.Hook;
import dev.deputy.skill.Skill;
import dev.deputy.skill.SkillFolders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What a plugin holds and would run, for the person who decides on it. */
final class Preview {
  private Preview() {}

  /** It throws if the plugin would keep sessions from starting. */
  static List<String> of(Plugin plugin) {
    List<String> lines = new ArrayList<>();
    Collection<Skill> skills =
        SkillFolders.scan(folders(plugin, "skills"), folders(plugin, "commands"), lines::add)
            .values();
    long agents =
        plugin.places("agents").stream()
            .mapToLong(
                place ->
                    Disk.markdownBelow(place, fault -> lines.add(DeputyException.describe(fault)))
                        .size())
            .sum();
    lines.addFirst(
        "It holds "
            + Text.count(agents, "agent")
            + " and "
            + Text.count(skills.size(), "skill")
            + ".");
    for (JsonNode config : plugin.hooks()) {
      for (Hook hook : Hook.parse(config, plugin.name(), lines::add)) {
        lines.add(
            ("hook on " + hook.event() + " " + hook.matcher()).strip()
                + ": "
                + Json.write(hook.handler()));
      }
    }
    plugin
        .servers()
        .forEach(
            config ->
                config
                    .properties()
                    .forEach(
                        server ->
                            lines.add(
                                "MCP server "
                                    + server.getKey()
                                    + ": "
                                    + Json.write(server.getValue()))));
    skills.stream()
        .filter(Skill::isActive)
        .forEach(skill -> lines.add("/" + skill.name() + ": " + skill.powers()));
    for (Path place : plugin.places("agents")) {
      for (Path file : Disk.markdownBelow(place, unused -> {}).keySet()) {
        AgentDefinition agent =
            AgentFile.read(
                    file, new Origin(Origin.Source.PLUGIN, file.toString(), plugin.root()), "")
                .definition();
        if (agent != null && agent.verify() != null) {
          lines.add("the agent " + agent.name() + " is verified by: " + agent.verify());
        }
      }
    }
    Disk.list(plugin.root().resolve("bin"))
        .forEach(program -> lines.add("program on PATH: " + Disk.name(program)));
    lines.addAll(plugin.losses());
    return lines;
  }

  private static List<AgentFolders.Folder> folders(Plugin plugin, String kind) {
    return plugin.places(kind).stream()
        .map(
            place ->
                new AgentFolders.Folder(Origin.Source.PLUGIN, place, plugin.root(), plugin.name()))
        .toList();
  }
}
