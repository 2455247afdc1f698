package dev.deputy.run;

import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;

/** Lets the main agent give up changing things until the user approves a plan. */
record EnterPlanModeTool(Agent agent) implements Tool<EnterPlanModeTool.Input> {
  record Input() {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "EnterPlanMode",
          "Turns read-only until the user approves your plan. Use it before a large change that could go several ways.",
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
    return Effect.NONE;
  }

  @Override
  public ToolResult run(Input input, ToolContext context) {
    MainAgent.changeMode(agent, PermissionMode.PLAN);
    return ToolResult.ok("Plan mode is on.");
  }
}
