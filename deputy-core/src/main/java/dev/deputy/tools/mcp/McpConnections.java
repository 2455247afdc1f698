package dev.deputy.tools.mcp;

import dev.deputy.permission.ToolList;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Events;
import dev.deputy.project.Extensions;
import dev.deputy.project.Project;
import dev.deputy.resolve.RunSpec;
import dev.deputy.servers.Server;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** One agent's MCP servers: the shared ones that it may use, and its own. */
public final class McpConnections {
  private final Project project;
  private final AgentScope scope;
  private final Events events;
  private final Supplier<List<Server>> parentsServers;

  private final Map<String, Server> own = new ConcurrentHashMap<>();
  private volatile List<Server> servers = List.of();

  /** The servers that it needs or has called, and does not have. */
  private final Set<String> missing = new ConcurrentSkipListSet<>();

  public McpConnections(
      Project project, AgentScope scope, Events events, Supplier<List<Server>> parentsServers) {
    this.project = project;
    this.scope = scope;
    this.events = events;
    this.parentsServers = parentsServers;
  }

  /**
   * Starts them side by side. It waits in full for those that its file names, and only briefly for
   * others.
   */
  public void open() throws InterruptedException {
    RunSpec spec = scope.spec();
    if (spec.fork()) {
      servers = parentsServers.get();
      return;
    }
    missing.clear();
    Extensions extensions = project.extensions;
    JsonNode named = spec.agent().mcpServers();
    SortedMap<String, Server> chosen = new TreeMap<>(extensions.servers.latest());
    for (var entry : named.properties()) {
      if (entry.getValue().isObject()) {
        chosen.remove(entry.getKey());
        if (spec.trusted() && !own.containsKey(entry.getKey())) {
          extensions
              .inline(entry.getKey(), entry.getValue(), spec.agent().origin())
              .ifPresent(server -> own.putIfAbsent(entry.getKey(), server));
        }
      } else if (!chosen.containsKey(entry.getKey())) {
        missing.add(entry.getKey());
        events.noticeOnce(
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
          named.has(server.entry.name())
              || spec.tools().mentionsServer(server.entry.prefix())
              || (isUnsupervised() && isChosen(server));
      server.await(project.variables.serverPatience(needed));
      if (needed && !server.status().status().equals("connected")) {
        missing.add(server.entry.name());
      }
    }
  }

  /** Whether a program started it, so that no agent can judge its report. */
  private boolean isUnsupervised() {
    return scope.spec().depth() == 1 && scope.info().callId() == null;
  }

  /** Whether the user gave it, or allowed its tools, for this work. */
  private boolean isChosen(Server server) {
    return project.options.mcpServers.has(server.entry.name())
        || project.options.allow.stream()
            .anyMatch(rule -> (rule + "__").startsWith(server.entry.prefix() + "__"));
  }

  /** Which of the servers that it needs or has called it does not have, in words; or empty. */
  public String lack() {
    return missing.isEmpty()
        ? ""
        : "the MCP server " + String.join(", ", missing) + " was not available";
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
    RunSpec spec = scope.spec();
    return !spec.tools().removes(any)
        && !scope.rules().hides(any)
        && (spec.tools().inherits() || names.test(spec.tools(), spec.agent().mcpServers()))
        && spec.outsideTools().stream().allMatch(file -> names.test(file.tools(), file.servers()));
  }

  /** A server in {@code mcpServers} brings all its tools, unless {@code tools} picks among them. */
  public List<McpTool> tools() {
    List<ToolList> lists =
        Stream.concat(
                Stream.of(scope.spec().tools()),
                scope.spec().outsideTools().stream().map(RunSpec.Named::tools))
            .toList();
    return servers.stream()
        .flatMap(
            server ->
                server.tools().stream()
                    .map(
                        tool ->
                            new McpTool(
                                server,
                                tool,
                                answered -> {
                                  if (answered) {
                                    missing.remove(server.entry.name());
                                  } else {
                                    missing.add(server.entry.name());
                                  }
                                })))
        .filter(
            tool -> {
              String name = tool.spec().name();
              return !scope.spec().tools().removes(name)
                  && !scope.rules().hides(name)
                  && lists.stream()
                      .allMatch(
                          list ->
                              list.names(name)
                                  || !list.mentionsServer(tool.server().entry.prefix()));
            })
        .toList();
  }

  public List<Server> servers() {
    return servers;
  }

  public void close() {
    Server.closeAll(own.values());
    own.clear();
    servers = List.of();
  }
}
