package dev.deputy.resolve;

import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.project.Project;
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
}
