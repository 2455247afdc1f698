package dev.deputy.run;

import dev.deputy.base.Doc;
import dev.deputy.event.Outcome;
import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.util.concurrent.CompletableFuture;

/** Stops a subagent with all below it, or a background command. */
record TaskStopTool(Agent agent) implements Tool<TaskStopTool.Input> {
  record Input(@Doc("An agentId or task_id") String task_id) {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "TaskStop",
          "Stops one of your subagents or background commands, and all that it started.",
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
    Agent target = agent.children.descendant(input.task_id);
    if (target == null) {
      return agent.commands.stop(input.task_id)
          ? ToolResult.ok("Stopped.")
          : ToolResult.error(
              input.task_id + " is not running. " + agent.children.describeRunning());
    }
    CompletableFuture<Outcome> run = target.running();
    target.stop(new Interrupter.Stop(Outcome.Reason.STOPPED, "stopped by " + agent.info.name()));
    if (run != null) {
      run.join();
    }
    return ToolResult.ok("Stopped.");
  }
}
