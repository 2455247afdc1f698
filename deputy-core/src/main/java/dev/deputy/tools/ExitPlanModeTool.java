package dev.deputy.tools;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Doc;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.Control;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import org.jspecify.annotations.Nullable;

/** Puts a plan to the user. It runs only if they approve. */
record ExitPlanModeTool(Control control, AgentScope scope)
    implements BuiltInTool<ExitPlanModeTool.Input> {
  record Input(@Doc("In Markdown") @Nullable String plan) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "ExitPlanMode",
          "Shows the user your plan. If they approve, plan mode ends.",
          Input.class,
          Trait.MAIN_ONLY);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    if (scope.mode() != PermissionMode.PLAN) {
      throw new DeputyException("You are not in plan mode.");
    }
    return new Effect.Asks();
  }

  @Override
  public ToolResult run(Input input, ToolContext context) {
    control.leavePlanMode();
    return ToolResult.ok("The user approved the plan. Carry it out.");
  }
}
