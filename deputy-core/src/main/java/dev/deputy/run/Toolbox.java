package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.mcp.RemoteTool;
import dev.deputy.mcp.Server;
import dev.deputy.model.Block;
import dev.deputy.model.ToolSpec;
import dev.deputy.permission.Action;
import dev.deputy.skill.Skill;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolNames;
import dev.deputy.tools.files.EditTool;
import dev.deputy.tools.files.GlobTool;
import dev.deputy.tools.files.GrepTool;
import dev.deputy.tools.files.NotebookEditTool;
import dev.deputy.tools.files.ReadTool;
import dev.deputy.tools.files.WriteTool;
import dev.deputy.tools.mcp.McpTool;
import dev.deputy.tools.mcp.ResourceTool;
import dev.deputy.tools.mcp.ToolSearchTool;
import dev.deputy.tools.shell.BashTool;
import dev.deputy.tools.web.WebFetchTool;
import dev.deputy.tools.web.WebSearchTool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The tools that one agent has. The same map decides what it is offered and what it can run. */
final class Toolbox {
  /** Past this, or a tenth of the window, MCP schemas load on demand. */
  private static final int MAX_SCHEMA_TOKENS = 8000;

  final Connections connections;
  private final Agent agent;
  private volatile Map<String, Tool<?>> tools = Map.of();
  private volatile List<McpTool> deferred = List.of();
  private List<List<RemoteTool>> served = List.of();

  Toolbox(Agent agent) {
    this.agent = agent;
    this.connections = new Connections(agent);
  }

  void open() throws InterruptedException {
    agent.interrupter.run(
        () -> {
          connections.open();
          return true;
        });
    choose();
    List<String> listed = agent.spec.agent().tools();
    if (tools.isEmpty()
        && listed != null
        && !listed.isEmpty()
        && ToolNames.BUILT_IN.stream().noneMatch(agent.spec.tools()::names)) {
      throw new DeputyException(
          "None of the tools of "
              + agent.spec.agent().name()
              + " exists here ("
              + String.join(", ", listed)
              + "). Fix its tools field.");
    }
  }

  /**
   * Takes in the tools that a server has added, changed or removed, and says whether there were
   * any.
   */
  synchronized boolean refresh() {
    boolean changed = !served.equals(connections.servers().stream().map(Server::tools).toList());
    if (changed) {
      choose();
    }
    return changed;
  }

  /** Settles the tools from the servers that are connected. It starts none. */
  synchronized void choose() {
    served = connections.servers().stream().map(Server::tools).toList();
    List<McpTool> remote = connections.tools();
    boolean defers = !remote.isEmpty() && defers(remote);
    deferred =
        remote.stream()
            .filter(
                tool ->
                    !tool.remote().canBeDeclared()
                        || (defers
                            && !tool.server().entry.config().path("alwaysLoad").asBoolean(false)))
            .toList();
    Map<String, Tool<?>> chosen = new LinkedHashMap<>();
    List<String> enabled = agent.tree.terms.builtInTools();
    for (String name : agent.spec.builtInTools()) {
      Tool<?> tool = enabled == null || enabled.contains(name) ? builtIn(name) : null;
      if (tool != null) {
        chosen.put(name, tool);
      }
    }
    agent.workspace.options.ownTools.stream()
        .filter(tool -> mayHave(tool.spec().name(), tool.concurrent()))
        .forEach(tool -> chosen.put(tool.spec().name(), tool));
    chosen.keySet().removeIf(agent.tree.rules::hides);
    if (!deferred.isEmpty()) {
      chosen.put("ToolSearch", new ToolSearchTool(deferred));
    }
    remote.forEach(tool -> chosen.putIfAbsent(tool.spec().name(), tool));
    tools = chosen;
  }

  private boolean defers(List<McpTool> remote) {
    String setting =
        requireNonNullElse(agent.workspace.host.variable("ENABLE_TOOL_SEARCH"), "auto");
    if (!setting.startsWith("auto")) {
      return agent.workspace.host.isOn("ENABLE_TOOL_SEARCH");
    }
    long window = new Conversation(agent).window();
    long room =
        setting.matches("auto:\\d{1,3}")
            ? window * Integer.parseInt(setting.substring(5)) / 100
            : Math.min(MAX_SCHEMA_TOKENS, window / 10);
    return remote.size() > 100
        || remote.stream().mapToLong(tool -> Text.tokens(Json.write(tool.spec()))).sum() > room;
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
    Workspace workspace = agent.workspace;
    Host host = workspace.host;
    boolean canAsk = workspace.options.approver != null;
    List<Server> withResources =
        connections.servers().stream().filter(Server::hasResources).toList();
    return switch (name) {
      case "Agent" -> new AgentTool(agent);
      case "SendMessage" -> new SendMessageTool(agent);
      case "TaskStop" -> new TaskStopTool(agent);
      case "Read" ->
          new ReadTool(
              agent.seen,
              () ->
                  Math.min(
                      host.number("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", 25_000, 100),
                      new Conversation(agent).resultTokens() * 9 / 10 - 60));
      case "Write" -> new WriteTool(agent.seen);
      case "Edit" -> new EditTool(agent.seen);
      case "Glob" -> new GlobTool();
      case "Grep" -> new GrepTool();
      case "Bash" -> new BashTool(agent.commands, host);
      case "TodoWrite" -> new TodoTool();
      case "NotebookEdit" -> new NotebookEditTool(agent.seen);
      case "WebFetch" ->
          new WebFetchTool(
              host,
              domain ->
                  Stream.concat(agent.tree.rules.allow().stream(), agent.grants.stream())
                      .anyMatch(
                          rule -> rule.text().equalsIgnoreCase("WebFetch(domain:" + domain + ")")));
      case "WebSearch" -> webSearch();
      case "Skill" ->
          workspace.extensions.skills.latest().values().stream().anyMatch(Skill::isForModel)
              ? new SkillTool(agent)
              : null;
      case "ListMcpResourcesTool" ->
          withResources.isEmpty() ? null : ResourceTool.lister(withResources);
      case "ReadMcpResourceTool" ->
          withResources.isEmpty() ? null : ResourceTool.reader(withResources);
      case "AskUserQuestion" -> canAsk ? new AskUserTool() : null;
      case "EnterPlanMode" -> canAsk ? new EnterPlanModeTool(agent) : null;
      case "ExitPlanMode" ->
          canAsk || agent.mode() == PermissionMode.PLAN ? new ExitPlanModeTool(agent) : null;
      default -> null;
    };
  }

  private @Nullable Tool<?> webSearch() {
    String searxng = agent.workspace.settings.text("/searxngUrl");
    if (searxng != null) {
      return WebSearchTool.searxng(searxng, agent.workspace.host);
    }
    return agent.workspace.providers.searchesWeb(agent.spec.model())
        ? WebSearchTool.anthropic((question, tool) -> Conversation.ask(agent, question, tool))
        : null;
  }

  List<ToolSpec> specs() {
    Set<String> onDemand =
        deferred.stream().map(tool -> tool.spec().name()).collect(Collectors.toSet());
    return Stream.concat(
            tools.values().stream()
                .<ToolSpec>map(Tool::spec)
                .filter(spec -> !onDemand.contains(spec.name())),
            onDemand.isEmpty() ? Stream.empty() : Stream.of(ToolSearchTool.caller()))
        .toList();
  }

  /** What its servers say of themselves, and the names of the tools that load on demand. */
  String describeServers() {
    return connections.servers().stream()
        .map(
            server -> {
              String names =
                  deferred.stream()
                      .filter(tool -> tool.server().equals(server))
                      .map(tool -> tool.spec().name().substring(server.entry.prefix().length() + 2))
                      .collect(joining(", "));
              String text =
                  (server.instructions()
                          + (names.isEmpty()
                              ? ""
                              : "\nIts tools, which ToolSearch describes, are "
                                  + server.entry.prefix()
                                  + "__ followed by: "
                                  + Text.line(names, 8000)))
                      .strip();
              return text.isEmpty()
                  ? ""
                  : "The MCP server " + server.entry.name() + ":\n" + text + "\n\n";
            })
        .collect(joining())
        .strip();
  }

  Set<String> names() {
    return tools.keySet();
  }

  @Nullable Tool<?> find(String name) {
    return tools.get(name);
  }

  /** The call under its tool's own, present name, which is what hooks, rules and listeners see. */
  Block.Call unwrap(Block.Call call) {
    if (call.name().equals(ToolSearchTool.CALLER)
        && Json.text(call.input(), "name").startsWith("mcp__")) {
      JsonNode input = call.input().path("input");
      return new Block.Call(
          call.id(),
          Json.text(call.input(), "name"),
          input.isMissingNode()
              ? Json.object()
              : input.isString() ? Json.parseOrMissing(input.stringValue()) : input);
    }
    if (tools.containsKey(call.name())) {
      return call;
    }
    String name = ToolNames.canonical(call.name());
    List<String> alike =
        tools.keySet().stream().filter(own -> Text.key(own).equals(Text.key(name))).toList();
    return new Block.Call(call.id(), alike.size() == 1 ? alike.getFirst() : name, call.input());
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
        : agent.skills.refusal(action);
  }

  void close() {
    connections.close();
    tools = Map.of();
  }
}
