package dev.deputy.tools;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.model.ToolSpec;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Model;
import dev.deputy.ports.Tools;
import dev.deputy.project.Project;
import dev.deputy.servers.RemoteTool;
import dev.deputy.servers.Server;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolNames;
import dev.deputy.tools.mcp.McpConnections;
import dev.deputy.tools.mcp.McpTool;
import dev.deputy.tools.mcp.ToolSearchTool;
import dev.deputy.util.Mutex;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The tools that one agent has. The same map decides what it is offered and what it can run. */
public final class Toolbox implements Tools {

  private final Project project;
  private final AgentScope scope;
  private final Model model;
  private final McpConnections connections;
  private final BuiltInTools builtIn;

  private volatile Map<String, Tool<?>> tools = Map.of();
  private volatile List<McpTool> deferred = List.of();
  private final Mutex mutex = new Mutex();
  private volatile List<List<RemoteTool>> served = List.of();

  public Toolbox(
      Project project,
      AgentScope scope,
      Model model,
      McpConnections connections,
      BuiltInTools builtIn) {
    this.project = project;
    this.scope = scope;
    this.model = model;
    this.connections = connections;
    this.builtIn = builtIn;
  }

  public void open() throws InterruptedException {
    connections.open();
    choose();
    List<String> listed = scope.spec().agent().tools();
    if (tools.isEmpty()
        && listed != null
        && !listed.isEmpty()
        && ToolNames.BUILT_IN.stream().noneMatch(scope.spec().tools()::names)) {
      throw new DeputyException(
          "None of the tools of "
              + scope.spec().agent().name()
              + " exists here ("
              + String.join(", ", listed)
              + "). Fix its tools field.");
    }
  }

  @Override
  public boolean refresh() {
    boolean changed = !served.equals(connections.servers().stream().map(Server::tools).toList());
    if (changed) {
      choose();
    }
    return changed;
  }

  /** Settles the tools from the servers that are connected. It starts none. */
  public void choose() {
    tools = mutex.hold(this::chosen);
  }

  private Map<String, Tool<?>> chosen() {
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
    List<String> enabled = scope.enabledBuiltInTools();
    for (String name : scope.spec().builtInTools()) {
      Tool<?> tool =
          enabled == null || enabled.contains(name)
              ? builtIn.named(name, connections.servers())
              : null;
      if (tool != null) {
        chosen.put(name, tool);
      }
    }
    project.options.ownTools.stream()
        .filter(tool -> mayHave(tool.spec().name(), tool.concurrent()))
        .forEach(tool -> chosen.put(tool.spec().name(), tool));
    chosen.keySet().removeIf(scope.rules()::hides);
    if (!deferred.isEmpty()) {
      chosen.put("ToolSearch", new ToolSearchTool(deferred));
    }
    remote.forEach(tool -> chosen.putIfAbsent(tool.spec().name(), tool));
    return chosen;
  }

  private boolean defers(List<McpTool> remote) {
    long room = project.variables.maxSchemaTokens(model.window());
    return (remote.size() > 100 && room != Long.MAX_VALUE)
        || remote.stream().mapToLong(tool -> Text.tokens(Json.write(tool.spec()))).sum() > room;
  }

  /**
   * Deputy cannot see what an outside tool writes, so under {@code writes} only those that the file
   * names are given. One that may be harmless is judged by each call's effect.
   */
  private boolean mayHave(String name, boolean mayBeHarmless) {
    return scope.spec().tools().has(name) && (mayBeHarmless || scope.spec().namesOutsideTool(name));
  }

  @Override
  public List<ToolSpec> offered() {
    Set<String> onDemand =
        deferred.stream().map(tool -> tool.spec().name()).collect(Collectors.toSet());
    return Stream.concat(
            tools.values().stream()
                .<ToolSpec>map(Tool::spec)
                .filter(spec -> !onDemand.contains(spec.name())),
            onDemand.isEmpty() ? Stream.empty() : Stream.of(ToolSearchTool.caller()))
        .toList();
  }

  @Override
  public String describeServers() {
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

  @Override
  public Set<String> names() {
    return tools.keySet();
  }

  @Override
  public @Nullable Tool<?> find(String name) {
    return tools.get(name);
  }

  @Override
  public Block.Call canonical(Block.Call call) {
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

  public String lack() {
    return connections.lack();
  }

  public List<Server> servers() {
    return connections.servers();
  }

  public void close() {
    connections.close();
    tools = Map.of();
  }
}
