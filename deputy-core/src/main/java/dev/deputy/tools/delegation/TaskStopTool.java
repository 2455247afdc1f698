package dev.deputy.tools.delegation;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Doc;
import dev.deputy.base.Text;
import dev.deputy.event.BackgroundCommand;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.Subagents;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import dev.deputy.tools.shell.BackgroundCommands;
import java.util.stream.Stream;

/** Stops a subagent with all below it, or a background command. */
public record TaskStopTool(Subagents subagents, BackgroundCommands commands)
    implements BuiltInTool<TaskStopTool.Input> {
  record Input(@Doc("An agentId or task_id") String task_id) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "TaskStop",
          "Stops one of your subagents or background commands, and all that it started.",
          Input.class);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public ToolResult run(Input input, ToolContext context) {
    if (subagents.stop(input.task_id) || commands.stop(input.task_id)) {
      return ToolResult.ok("Stopped.");
    }
    String running =
        Stream.concat(
                subagents.running().stream().map(agent -> agent.id() + " (" + agent.name() + ")"),
                commands.list().stream().map(BackgroundCommand::id))
            .collect(joining(", "));
    return ToolResult.error(
        input.task_id
            + " is not running. "
            + (running.isEmpty()
                ? "Nothing of yours is running."
                : "Running: " + Text.line(running, 2000)));
  }
}
