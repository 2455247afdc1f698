package dev.deputy.run;

import dev.deputy.base.Doc;
import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;

/** Steers a running subagent, or resumes a finished one. */
record SendMessageTool(Agent agent) implements Tool<SendMessageTool.Input> {
  record Input(@Doc("Its agentId") String to, String message) {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "SendMessage",
          "Sends a message to one of your subagents. A running one reads it between steps. A finished one resumes in the background with its whole history, and reports again.",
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
  public ToolResult run(Input input, ToolContext context) throws InterruptedException {
    return input.message.isBlank()
        ? ToolResult.error("The message is empty.")
        : ToolResult.ok(agent.children.send(input.to, input.message, context.callId(), false));
  }
}
