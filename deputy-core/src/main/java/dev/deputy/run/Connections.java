package dev.deputy.run;

import static java.util.Objects.requireNonNull;

import dev.deputy.mcp.Server;
import dev.deputy.permission.ToolList;
import dev.deputy.tools.mcp.McpTool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** One agent's MCP servers: the shared ones that it may use, and its own. */
final class Connections {
  private final Agent agent;
  private final Map<String, Server> own = new ConcurrentHashMap<>();
  private volatile List<Server> servers = List.of();

  Connections(Agent agent) {
    this.agent = agent;
  }

  /**
   * Starts them side by side. It waits in full for those that its file names, and only briefly for
   * others.
   */
  void open() throws InterruptedException {
    RunSpec spec = agent.spec;
    if (spec.fork()) {
      servers = requireNonNull(agent.parent).toolbox.connections.servers;
      return;
    }
    Extensions extensions = agent.workspace.extensions;
    JsonNode named = spec.agent().mcpServers();
    SortedMap<String, Server> chosen = new TreeMap<>(extensions.servers.latest());
    for (var entry : named.properties()) {
      if (entry.getValue().isObject()) {
        chosen.remove(entry.getKey());
        if (spec.trusted() && !own.containsKey(entry.getKey())) {
          extensions
              .inline(entry.getKey(), entry.getValue(), spec.agent().origin())
              .ifPresent(server -> own.put(entry.getKey(), server));
        }
      } else if (!chosen.containsKey(entry.getKey())) {
        agent.workspace.notice(
            spec.agent().origin().where()
                + ": there is no MCP server named "
                + entry.getKey()
                + ".");
      }
    }
    chosen.putAll(own);
    servers = chosen.values().stream().filter(this::mayUse).toList();
    servers.forEach(Server::start);
    for (Server server : servers) {
      boolean needed =
          named.has(server.entry.name()) || spec.tools().mentionsServer(server.entry.prefix());
      server.await(
          Duration.ofMillis(
              needed
                  ? agent.workspace.host.number("MCP_TIMEOUT", 30_000, 1) + 1000L
                  : agent.workspace.host.number("MCP_CONNECT_TIMEOUT_MS", 5000, 0)));
    }
  }

  /**
   * Whether any tool of it could be this agent's. No rule spells out the name that stands for them
   * all here.
   */
  private boolean mayUse(Server server) {
    String any = server.entry.prefix() + "__?";
    BiPredicate<ToolList, JsonNode> names =
        (tools, named) ->
            tools.mentionsServer(server.entry.prefix()) || named.has(server.entry.name());
    RunSpec spec = agent.spec;
    return !spec.tools().removes(any)
        && !agent.tree.rules.hides(any)
        && (spec.tools().inherits() || names.test(spec.tools(), spec.agent().mcpServers()))
        && spec.outsideTools().stream().allMatch(file -> names.test(file.tools(), file.servers()));
  }

  /** A server in {@code mcpServers} brings all its tools, unless {@code tools} picks among them. */
  List<McpTool> tools() {
    List<ToolList> lists =
        Stream.concat(
                Stream.of(agent.spec.tools()),
                agent.spec.outsideTools().stream().map(RunSpec.Named::tools))
            .toList();
    return servers.stream()
        .flatMap(server -> server.tools().stream().map(tool -> new McpTool(server, tool)))
        .filter(
            tool -> {
              String name = tool.spec().name();
              return !agent.spec.tools().removes(name)
                  && !agent.tree.rules.hides(name)
                  && lists.stream()
                      .allMatch(
                          list ->
                              list.names(name)
                                  || !list.mentionsServer(tool.server().entry.prefix()));
            })
        .toList();
  }

  List<Server> servers() {
    return servers;
  }

  void close() {
    Server.closeAll(own.values());
    own.clear();
    servers = List.of();
  }
}
