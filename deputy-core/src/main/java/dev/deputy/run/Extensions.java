package dev.deputy.run;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.definition.Origin;
import dev.deputy.mcp.Server;
import dev.deputy.mcp.ServerEntries;
import dev.deputy.plugin.Plugin;
import dev.deputy.skill.Skill;
import dev.deputy.skill.SkillFolders;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import dev.deputy.util.Http;
import dev.deputy.util.Snapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a workspace's agents know and reach beyond its own files: plugins, skills and MCP servers.
 */
public final class Extensions {
  public final List<Plugin> plugins;
  public final Snapshot<SortedMap<String, Skill>> skills;

  /** The servers that agents share, by name. None has started. */
  public final Snapshot<Map<String, Server>> servers;

  private final Workspace workspace;

  Extensions(Workspace workspace, List<Plugin> plugins) {
    this.workspace = workspace;
    this.plugins = plugins;
    skills =
        new Snapshot<>(
            () ->
                workspace.options.skills
                    ? SkillFolders.scan(
                        workspace.folders("skills"),
                        workspace.folders("commands"),
                        workspace::notice)
                    : new TreeMap<>());
    servers = new Snapshot<>(this::loadServers);
  }

  /** The plugin that this comes from. */
  Optional<Plugin> owner(Origin origin) {
    return plugins.stream()
        .filter(
            plugin ->
                origin.source() == Origin.Source.PLUGIN && plugin.root().equals(origin.folder()))
        .findFirst();
  }

  /** The first scope to name a server has it. */
  private Map<String, Server> loadServers() {
    Map<String, Server> found = new LinkedHashMap<>();
    Options options = workspace.options;
    Path policy = policy();
    if (policy != null) {
      add(Json.readConfig(policy).path("mcpServers"), policy.toString(), "", Map.of(), found);
      return found;
    }
    options.ownServers.forEach(
        (name, exchange) ->
            server(new ServerEntry(name, "the host program", Json.object(), exchange))
                .ifPresent(server -> found.put(name, server)));
    add(options.mcpServers, "--mcp-config", "", Map.of(), found);
    if (options.onlyGivenMcpServers) {
      return found;
    }
    JsonNode state =
        options.sources.contains(SettingSource.USER)
                || options.sources.contains(SettingSource.LOCAL)
            ? read(workspace.trust::claudeState)
            : Json.object();
    for (Path folder :
        options.sources.contains(SettingSource.LOCAL)
            ? List.of(workspace.cwd, Disk.projectRoot(workspace.cwd))
            : List.<Path>of()) {
      add(
          state.path("projects").path(folder.toString()).path("mcpServers"),
          "local",
          "",
          Map.of(),
          found);
    }
    ObjectNode project = projectServers();
    if (project.isEmpty() || workspace.trust.covers(workspace.cwd)) {
      add(project, ".mcp.json", "", Map.of(), found);
    } else {
      workspace.notice(
          "This folder is not trusted, so the servers in .mcp.json do not start. "
              + Workspace.HOW_TO_TRUST);
    }
    if (options.sources.contains(SettingSource.USER)) {
      add(state.path("mcpServers"), "user", "", Map.of(), found);
    }
    for (Plugin plugin : plugins) {
      plugin
          .configs("mcpServers", ".mcp.json")
          .forEach(
              config ->
                  add(
                      config,
                      "the plugin " + plugin.name(),
                      "plugin:" + plugin.name() + ":",
                      plugin.variables(),
                      found));
    }
    return found;
  }

  /** The organisation's list of servers, which excludes all others. */
  private @Nullable Path policy() {
    Path managed = workspace.host.managed();
    return managed != null && Files.exists(managed.resolve("managed-mcp.json"))
        ? managed.resolve("managed-mcp.json")
        : null;
  }

  private ObjectNode projectServers() {
    ObjectNode servers = Json.object();
    for (Path folder :
        workspace.options.sources.contains(SettingSource.PROJECT)
            ? workspace.host.projectFolders(workspace.cwd).reversed()
            : List.<Path>of()) {
      read(() -> Json.readConfig(folder.resolve(".mcp.json")))
          .path("mcpServers")
          .properties()
          .forEach(server -> servers.set(server.getKey(), server.getValue()));
    }
    return servers.remove(workspace.settings.list("/disabledMcpjsonServers"));
  }

  /** A list of servers holds no restriction, so one that cannot be read stops nothing else. */
  private JsonNode read(Supplier<JsonNode> config) {
    try {
      return config.get();
    } catch (DeputyException e) {
      workspace.notice(DeputyException.describe(e));
      return Json.object();
    }
  }

  private void add(
      JsonNode configs,
      String origin,
      String prefix,
      Map<String, String> variables,
      Map<String, Server> found) {
    for (var config : configs.properties()) {
      Map<String, String> env = new HashMap<>(workspace.childEnv);
      env.putAll(variables);
      String name = prefix + config.getKey();
      if (!found.containsKey(name)) {
        server(ServerEntries.of(name, origin, config.getValue(), env, workspace::notice))
            .ifPresent(server -> found.put(name, server));
      }
    }
  }

  /** A server that an agent's file declares for itself. */
  Optional<Server> inline(String name, JsonNode config, Origin origin) {
    if (policy() != null
        || (workspace.options.onlyGivenMcpServers && origin.source() != Origin.Source.FLAG)) {
      workspace.notice(
          origin.where()
              + ": the MCP server "
              + name
              + " does not start, since only listed servers may.");
      return Optional.empty();
    }
    return server(
        ServerEntries.of(name, origin.where(), config, workspace.childEnv, workspace::notice));
  }

  private Optional<Server> server(ServerEntry entry) {
    if (!ServerEntries.isPermitted(entry, workspace.settings)) {
      workspace.notice(
          "The MCP server "
              + entry.name()
              + " is ruled out by allowedMcpServers or deniedMcpServers.");
      return Optional.empty();
    }
    List<Path> roots =
        Stream.concat(Stream.of(workspace.cwd), workspace.addedFolders.stream()).toList();
    return Optional.of(
        new Server(
            entry,
            new McpConnection.Surroundings(
                workspace.host,
                workspace.cwd,
                workspace.childEnv,
                roots,
                address -> Http.jdkClient(address, workspace.host)),
            workspace::notice));
  }

  List<String> awaitingTrust() {
    Stream<String> servers =
        projectServers()
            .propertyStream()
            .filter(_ -> !workspace.trust.covers(workspace.cwd))
            .map(server -> ".mcp.json: " + server.getKey() + " " + Json.write(server.getValue()));
    return Stream.concat(
            servers,
            skills.latest().values().stream()
                .filter(skill -> skill.isActive() && !workspace.trusts(skill.origin()))
                .map(
                    skill ->
                        Disk.shown(workspace.cwd, Path.of(skill.origin().where()))
                            + ": "
                            + Stream.of(
                                    skill.hasCommands() ? "inline commands" : "",
                                    skill.text("allowed-tools"),
                                    skill.header().get("hooks").isEmpty()
                                        ? ""
                                        : "hooks " + Json.write(skill.header().get("hooks")))
                                .filter(part -> !part.isEmpty())
                                .collect(joining("; "))))
        .toList();
  }

  void close() {
    servers.taken().ifPresent(started -> Server.closeAll(started.values()));
  }
}
