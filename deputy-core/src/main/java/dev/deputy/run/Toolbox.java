package dev.deputy.run;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.files.EditTool;
import dev.deputy.files.GlobTool;
import dev.deputy.files.GrepTool;
import dev.deputy.files.ReadTool;
import dev.deputy.files.WriteTool;
import dev.deputy.model.Block;
import dev.deputy.model.ToolSpec;
import dev.deputy.permission.Action;
import dev.deputy.permission.ToolNames;
import dev.deputy.shell.BashTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tools that one agent has. The same map decides what it is offered and what it can run. */
final class Toolbox {
  private final Agent agent;
  private volatile Map<String, Tool<?>> tools = Map.of();

  Toolbox(Agent agent) {
    this.agent = agent;
  }

  void open() {
    Map<String, Tool<?>> chosen = new LinkedHashMap<>();
    RunSpec spec = agent.spec;
    List<String> enabled = agent.workspace.options.builtInTools;
    for (String name : spec.builtInTools()) {
      Tool<?> tool = enabled == null || enabled.contains(name) ? builtIn(name) : null;
      if (tool != null) {
        chosen.put(name, tool);
      }
    }
    agent.workspace.options.ownTools.stream()
        .filter(tool -> mayHave(tool.spec().name(), tool.concurrent()))
        .forEach(tool -> chosen.put(tool.spec().name(), tool));
    boolean resolves = !chosen.isEmpty();
    chosen.keySet().removeIf(agent.tree.rules::hides);
    List<String> listed = spec.agent().tools();
    if (!resolves
        && listed != null
        && !listed.isEmpty()
        && ToolNames.BUILT_IN.stream().noneMatch(spec.tools()::names)) {
      throw new DeputyException(
          "None of the tools of "
              + spec.agent().name()
              + " exists here ("
              + String.join(", ", listed)
              + "). Mend its tools field.");
    }
    tools = chosen;
  }

  /**
   * Deputy cannot see what an outside tool writes, so under {@code writes} only those that the file
   * names are given.
   */
  private boolean mayHave(String name, boolean harmless) {
    return agent.spec.tools().has(name)
        && (harmless
            || agent.spec.outsideTools().stream().allMatch(named -> named.tools().names(name)));
  }

  private @Nullable Tool<?> builtIn(String name) {
    Host host = agent.workspace.host;
    boolean canAsk = agent.workspace.options.approver != null;
    return switch (name) {
      case "Agent" -> new AgentTool(agent);
      case "SendMessage" -> new SendMessageTool(agent);
      case "TaskStop" -> new TaskStopTool(agent);
      case "Read" ->
          new ReadTool(
              agent.seen, host.number("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", 25_000, 100));
      case "Write" -> new WriteTool(agent.seen);
      case "Edit" -> new EditTool(agent.seen);
      case "Glob" -> new GlobTool();
      case "Grep" -> new GrepTool();
      case "Bash" -> new BashTool(agent.commands, host);
      case "TodoWrite" -> new TodoTool();
      case "AskUserQuestion" -> canAsk ? new AskUserTool() : null;
      case "EnterPlanMode" -> canAsk ? new EnterPlanModeTool(agent) : null;
      case "ExitPlanMode" ->
          canAsk || agent.mode() == PermissionMode.PLAN ? new ExitPlanModeTool(agent) : null;
      default -> null;
    };
  }

  List<ToolSpec> specs() {
    return tools.values().stream().<ToolSpec>map(Tool::spec).toList();
  }

  Set<String> names() {
    return tools.keySet();
  }

  @Nullable Tool<?> find(String name) {
    return tools.get(tools.containsKey(name) ? name : ToolNames.canonical(name));
  }

  /** The call under its tool's present name, which is what hooks and rules see. */
  Block.Call unwrap(Block.Call call) {
    return tools.containsKey(call.name())
        ? call
        : new Block.Call(call.id(), ToolNames.canonical(call.name()), call.input());
  }

  /**
   * A fork is shown its parent's tools, to share the cache, but cannot use them all. Plan mode
   * stops outside effects.
   */
  @Nullable String refusal(Action action) {
    if (!agent.info.isMain() && Resolver.MAIN_ONLY.contains(action.tool())) {
      return "Only the main agent can use " + action.tool() + ".";
    }
    boolean planning = agent.limits().scopes().contains(Resolver.planScope(agent.workspace));
    return planning && action.effect() instanceof Effect.External external && !external.readOnly()
        ? "Plan mode allows no changes, and " + action.tool() + " may make some."
        : null;
  }

  void close() {
    tools = Map.of();
  }
}
