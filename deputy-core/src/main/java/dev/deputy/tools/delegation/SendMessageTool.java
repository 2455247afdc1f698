package dev.deputy.tools.delegation;

import dev.deputy.base.Doc;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.Subagents;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;

/** Steers a running subagent, or resumes a finished one. */
public record SendMessageTool(Subagents subagents) implements BuiltInTool<SendMessageTool.Input> {
  record Input(@Doc("Its agentId, or its name for its latest run") String to, String message) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "SendMessage",
          "Sends a message to one of your subagents. A running one reads it between steps. A finished one resumes in the background with its whole history, and reports again.",
          Input.class,
          Trait.NOT_REPEATABLE);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws InterruptedException {
    return input.message.isBlank()
        ? ToolResult.error("The message is empty.")
        : ToolResult.ok(
            subagents
                .send(input.to, input.message, context.callId(), Subagents.Sender.AGENT)
                .describe());
  }
}
