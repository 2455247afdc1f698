package dev.deputy.run;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Setting;
import dev.deputy.event.AgentInfo;
import dev.deputy.journal.Journal;
import dev.deputy.journal.Transcript;
import dev.deputy.permission.Rule;
import dev.deputy.skill.SkillFolders;
import dev.deputy.tool.PermissionMode;
import java.util.ArrayList;
import java.util.List;

/**
 * What an agent would run with, from the same resolver and toolbox that would run it. It starts
 * nothing.
 */
final class Explanation {
  private Explanation() {}

  static List<Setting> of(String name, Agent main) {
    Workspace workspace = main.workspace;
    AgentDefinition definition = workspace.catalog(System.nanoTime()).get(name);
    RunSpec spec =
        Resolver.resolve(
            workspace,
            definition,
            main.spec,
            new Resolver.Call(null, null, null, null, false, main.mode() == PermissionMode.PLAN));
    var probe =
        new Agent(
            main.tree,
            main,
            new AgentInfo("probe", definition.name(), AgentInfo.MAIN, null, 1, "", null),
            spec,
            new Journal(main.tree.folder.journal("probe"), workspace.host.clock()),
            new Transcript());
    probe.toolbox.choose();
    String offered =
        probe.toolbox.names().stream()
            .map(
                tool ->
                    spec.tools().scopes(tool).isEmpty()
                        ? tool
                        : spec.tools().scopes(tool).stream().map(Rule::text).collect(joining(", ")))
            .collect(joining(", "));
    List<Setting> settings =
        new ArrayList<>(
            List.of(
                new Setting("name", definition.name(), definition.origin().where()),
                new Setting("description", definition.description(), "the definition"),
                new Setting(
                    "tools",
                    offered.isEmpty() ? "none" : offered,
                    definition.tools() == null && definition.disallowedTools().isEmpty()
                        ? "the session"
                        : "the definition")));
    definition
        .skills()
        .forEach(
            skill ->
                settings.add(
                    new Setting(
                        "skill",
                        skill
                            + (probe.skills.find(skill).isPresent()
                                    || skill.equals(SkillFolders.MANUAL)
                                ? ""
                                : " (missing)"),
                        "the definition")));
    definition
        .mcpServers()
        .properties()
        .forEach(
            server ->
                settings.add(
                    new Setting(
                        "mcpServer",
                        server.getKey()
                            + (server.getValue().isObject() ? " (its own)" : " (shared)"),
                        "the definition")));
    for (Setting setting : spec.sources()) {
      boolean overruled = setting.field().equals("permissionMode") && probe.mode() != spec.mode();
      settings.add(
          overruled ? new Setting(setting.field(), probe.mode().label(), "the parent") : setting);
    }
    main.tree
        .rules
        .deny()
        .forEach(rule -> settings.add(new Setting("deny", rule.text(), rule.origin())));
    workspace.hooks.all.forEach(
        hook ->
            settings.add(
                new Setting(
                    "hook",
                    hook.event() + " " + hook.matcher() + " " + Json.write(hook.handler()),
                    hook.origin())));
    return settings;
  }
}
