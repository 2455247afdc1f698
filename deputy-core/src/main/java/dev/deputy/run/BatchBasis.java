package dev.deputy.run;

import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** What a batch's results rest on. When it changes, they are out of date. */
public final class BatchBasis {
  private BatchBasis() {}

  /** All that shapes this agent's answers, as opposed to its limits. */
  public static JsonNode shape(Workspace workspace, AgentDefinition agent) {
    RunSpec spec =
        Resolver.resolve(
            workspace,
            agent,
            Resolver.resolve(
                workspace, Resolver.mainDefinition(workspace), null, Resolver.Call.PLAIN),
            Resolver.Call.PLAIN);
    return Json.object(
        "agent",
        agent.name(),
        "prompt",
        agent.prompt() + workspace.options.appendSubagentPrompt,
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
  public static String approvals(Workspace workspace) {
    return Json.write(
        Json.object(
            "mode",
            workspace.options.mode,
            "trusted",
            workspace.trust.covers(workspace.cwd),
            "rules",
            workspace.settings.layers().stream()
                .map(layer -> layer.values().get("permissions"))
                .filter(Objects::nonNull)
                .toList()));
  }
}
