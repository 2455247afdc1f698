package dev.deputy.run;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Doc;
import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import org.jspecify.annotations.Nullable;

/** Puts a plan to the user. It runs only if they approve. */
record ExitPlanModeTool(Agent agent) implements Tool<ExitPlanModeTool.Input> {
  record Input(@Doc("In Markdown") @Nullable String plan) {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "ExitPlanMode",
          "Shows the user your plan. If they approve, plan mode ends.",
          Input.class);

  @Override
  public ToolSpec spec() {
    return SPEC;
  }

  @Override
  public Class<Input> input() {
    return Input.class;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    if (agent.mode() != PermissionMode.PLAN) {
      throw new DeputyException("You are not in plan mode.");
    }
    return new Effect.Asks();
  }

  @Override
  public ToolResult run(Input input, ToolContext context) {
    MainAgent.changeMode(agent, agent.tree.modeBeforePlan);
    return ToolResult.ok("The user approved the plan. Carry it out.");
  }
}
