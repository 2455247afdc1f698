package dev.deputy.tools.skill;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.permission.Rule;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Calls;
import dev.deputy.project.Project;
import dev.deputy.settings.Trust;
import dev.deputy.skill.Skill;
import dev.deputy.tool.ToolResult;
import dev.deputy.tools.delegation.Mentions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Fills in a skill for one agent: its arguments, the output of its commands and the files that it
 * mentions.
 */
record SkillText(Project project, AgentScope scope, Calls calls, Mentions mentions) {
  private static final int MAX_TOKENS = 25_000;

  String render(Skill skill, String arguments, String callId) throws InterruptedException {

    List<Rule> grants = grants(skill);
    scope.skillEffects().grants.addAll(grants);
    try {
      String text =
          skill.render(arguments, variables(skill), command -> run(skill, command, callId));
      String shown = Text.firstTokens(text, MAX_TOKENS);
      return (shown.length() < text.length()
              ? shown + "\n[Cut. Read the rest in " + skill.origin().where() + "]"
              : text)
          + attachments(skill, arguments);
    } catch (IOException e) {
      throw new DeputyException(
          "The skill " + skill.name() + " did not load: " + DeputyException.describe(e), e);
    } finally {
      scope.skillEffects().grants.removeAll(grants);
    }
  }

  /**
   * The files that its text names with {@code @}. Only those that its author chose may lie outside
   * the working folders.
   */
  private String attachments(Skill skill, String arguments) throws InterruptedException {
    Function<String, List<Path>> named =
        text ->
            Mentions.filesIn(
                text, project.host, List.of(scope.workingFolder().cwd(), skill.folder()));
    if (project.trusts(skill.origin())) {
      named
          .apply(skill.fill(skill.header().body(), "", variables(skill)))
          .forEach(file -> scope.skillEffects().folders.add(Disk.real(file)));
    }
    List<Path> files =
        new ArrayList<>(
            named.apply(skill.fill(skill.header().body(), arguments, variables(skill))));
    files.removeAll(named.apply(arguments));
    return mentions.attach(files, "The skill refers to %s:");
  }

  /**
   * An inline command passes the gates like any other, under the id of the call that loads its
   * skill.
   */
  private String run(Skill skill, String command, String callId)
      throws IOException, InterruptedException {
    if (project.settings.disablesSkillCommands()) {
      return "[not run: commands in skills are turned off]";
    }
    if (!project.trusts(skill.origin())) {
      throw new IOException(
          "it runs commands, and its folder is not trusted. " + Trust.HOW_TO_GIVE);
    }
    ToolResult result =
        calls
            .admit(
                new Block.Call(callId, "Bash", Json.object("command", command)),
                Calls.Asking.NOBODY)
            .run()
            .result();
    if (result.error()) {
      throw new IOException("`" + Text.line(command, 120) + "` failed. " + result.text());
    }
    return result.text();
  }

  List<Rule> grants(Skill skill) {
    return project.trusts(skill.origin())
        ? scope
            .rules()
            .grants(
                skill.list("allowed-tools").stream()
                    .map(rule -> skill.fill(rule, "", variables(skill)))
                    .toList(),
                skill.origin().where())
        : List.of();
  }

  Map<String, String> variables(Skill skill) {
    Map<String, String> variables = new HashMap<>(scope.variables());
    variables.putAll(
        Map.of(
            "CLAUDE_SKILL_DIR",
            skill.folder().toString(),
            "CLAUDE_PROJECT_DIR",
            project.cwd.toString(),
            "CLAUDE_SESSION_ID",
            scope.sessionFolder().id()));
    project
        .extensions
        .owner(skill.origin())
        .ifPresent(plugin -> variables.putAll(plugin.variables()));
    return variables;
  }
}
