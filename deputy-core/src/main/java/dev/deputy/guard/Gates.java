package dev.deputy.guard;

import dev.deputy.base.Text;
import dev.deputy.event.Event;
import dev.deputy.event.Tally;
import dev.deputy.model.Block;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Control;
import dev.deputy.ports.Events;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.Model;
import dev.deputy.ports.Tools;
import dev.deputy.ports.User;
import dev.deputy.project.Project;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolNames;
import dev.deputy.tool.ToolResult;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one path from a call to its effect, for every tool and every way of starting an agent. */
public final class Gates implements Calls {
  private final Project project;
  private final AgentScope scope;
  private final Tools tools;
  private final Events events;
  private final Executor executor;
  private final List<Gate> gates;

  public Gates(
      Project project,
      AgentScope scope,
      Tools tools,
      Events events,
      Hooks hooks,
      Control control,
      User user,
      Model model,
      Executor executor) {
    this.project = project;
    this.scope = scope;
    this.tools = tools;
    this.events = events;
    this.executor = executor;
    var guards = new HookGate(hooks, control);
    var limits = new LimitGate(scope, project::hasSandbox);
    // Hooks and approvers may rewrite the input, and modes change while a question is open.
    this.gates =
        List.of(
            guards,
            limits,
            new PermissionGate(
                scope,
                hooks,
                control,
                user,
                new AutoJudge(scope, model),
                project::hasSandbox,
                project.settings.sandbox().replacesApproval()),
            guards.onlyIf(attempt -> attempt.approval() == Attempt.Approval.GIVEN_FOR_OTHER_INPUT),
            limits.onlyIf(attempt -> attempt.approval() != Attempt.Approval.NOT_NEEDED));
  }

  @Override
  public Admission admit(Block.Call call, Asking asking) throws InterruptedException {
    Tool<?> tool = tools.find(call.name());
    if (tool == null) {
      String message =
          "You have no tool named "
              + call.name()
              + ". Your tools: "
              + Text.line(String.join(", ", tools.names()), 2000)
              + ".";
      return ToolNames.BUILT_IN.contains(call.name()) || call.name().startsWith("mcp__")
          ? denied(call, new Gate.Refuse(message, ""))
          : new Decided(message, () -> new Done(ToolResult.error(message), Tally.ONE_CALL));
    }
    Attempt<?> attempt =
        Attempt.of(tool, call, new ToolCallContext(scope, project.host, call.id()), asking);
    for (Gate gate : gates) {
      switch (gate.check(attempt)) {
        case Gate.Pass pass -> attempt = pass.attempt();
        case Gate.Refuse refuse -> {
          return denied(call, refuse);
        }
      }
    }
    Attempt<?> admitted = attempt;
    return new Decided(null, () -> executor.run(admitted));
  }

  private Admission denied(Block.Call call, Gate.Refuse refuse) {
    events.emit(header -> new Event.Denied(header, call, refuse.reason()));
    return new Decided(
        refuse.reason(),
        () ->
            new Done(
                ToolResult.error("Denied. " + refuse.reason()).and(refuse.context()),
                Tally.denial(Text.line(call.name(), 128))));
  }

  private record Decided(@Nullable String refusal, Supplier<Done> result) implements Admission {
    @Override
    public Done run() {
      return result.get();
    }
  }
}
