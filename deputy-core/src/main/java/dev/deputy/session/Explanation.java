package dev.deputy.session;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Setting;
import dev.deputy.event.AgentInfo;
import dev.deputy.journal.Journal;
import dev.deputy.permission.Rule;
import dev.deputy.permission.Rules;
import dev.deputy.project.Project;
import dev.deputy.resolve.Overrides;
import dev.deputy.resolve.RunSpec;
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

  static List<Setting> ofRules(Rules rules) {
    List<Setting> all = new ArrayList<>();
    rules.deny().forEach(rule -> all.add(new Setting("deny", rule.text(), rule.origin())));
    rules.ask().forEach(rule -> all.add(new Setting("ask", rule.text(), rule.origin())));
    rules.allow().forEach(rule -> all.add(new Setting("allow", rule.text(), rule.origin())));
    return all;
  }

  static List<Setting> of(String name, Project project, AgentLoader loader, Agent main) {
    AgentDefinition definition = project.catalog(System.nanoTime()).get(name);
    RunSpec spec =
        loader.resolve(
            main,
            definition,
            false,
            Overrides.NONE.planning(main.scope.mode() == PermissionMode.PLAN));
    Agent probe =
        loader
            .factory()
            .create(
                main,
                new AgentInfo("probe", definition.name(), AgentInfo.MAIN, null, 1, "", null),
                spec,
                new JournalLog(Journal.unwritten(project.host.clock()), project::withoutKeys));
    probe.parts().toolbox().choose();
    String offered =
        probe.parts().toolbox().names().stream()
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
                            + (probe.parts().skills().find(skill).isPresent()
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
      boolean overruled =
          setting.field().equals("permissionMode") && probe.scope.mode() != spec.mode();
      settings.add(
          overruled
              ? new Setting(setting.field(), probe.scope.mode().label(), "the parent")
              : setting);
    }
    ofRules(main.scope.rules()).stream()
        .filter(rule -> rule.field().equals("deny"))
        .forEach(settings::add);
    project.hooks.all.forEach(
        hook ->
            settings.add(
                new Setting(
                    "hook",
                    hook.event() + " " + hook.matcher() + " " + Json.write(hook.handler()),
                    hook.origin())));
    return settings;
  }
}
