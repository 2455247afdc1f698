package dev.deputy.resolve;

import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Origin;
import dev.deputy.project.Project;
import dev.deputy.settings.Settings;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** What a batch's results rest on. When it changes, they are out of date. */
public final class BatchBasis {
  private BatchBasis() {}

  /** All that shapes this agent's answers, as opposed to its limits. */
  public static JsonNode shape(Project project, AgentDefinition agent) {
    RunSpec spec =
        Resolver.resolve(
            project,
            project.cwd,
            agent,
            Resolver.resolve(
                project, project.cwd, Resolver.mainDefinition(project), null, Overrides.NONE),
            Overrides.NONE);
    return Json.object(
        "agent",
        agent.name(),
        "prompt",
        agent.prompt() + project.options.appendSubagentPrompt,
        "model",
        spec.model(),
        "tools",
        agent.tools(),
        "skills",
        agent.skills(),
        "schema",
        spec.outputSchema());
  }

  /** What decides whether a call is approved. */
  public static String approvals(Project project) {
    return Json.write(
        Json.object(
            "mode",
            project.options.mode,
            "trusted",
            project.trust.covers(project.cwd),
            "rules",
            project.settings.layers().stream()
                .map(layer -> layer.values().get("permissions"))
                .filter(Objects::nonNull)
                .toList()));
  }

  /**
   * A digest of what two processes must agree on to share a batch: the project's agents, settings
   * and trust.
   */
  public static String fingerprint(Project project) {
    return Text.sha256(
        Json.write(
            List.of(
                project.trust.covers(project.cwd),
                project.knownCatalog().agents().stream()
                    .filter(agent -> agent.origin().source() == Origin.Source.PROJECT)
                    .toList(),
                project.settings.layers().stream()
                    .filter(
                        layer ->
                            layer.source() == SettingSource.PROJECT
                                || layer.source() == SettingSource.LOCAL)
                    .map(Settings.Layer::values)
                    .toList())));
  }
}
