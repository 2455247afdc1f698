package dev.deputy.tools;

import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.Control;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;

/** Lets the main agent give up changing things until the user approves a plan. */
record EnterPlanModeTool(Control control) implements BuiltInTool<EnterPlanModeTool.Input> {
  record Input() {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "EnterPlanMode",
          "Turns read-only until the user approves your plan. Use it before a large change that could go several ways.",
          Input.class,
          Trait.MAIN_ONLY);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public ToolResult run(Input input, ToolContext context) {
    control.enterPlanMode();
    return ToolResult.ok("Plan mode is on.");
  }
}
