package dev.deputy.project;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.definition.Origin;
import dev.deputy.plugin.Plugin;
import dev.deputy.servers.Server;
import dev.deputy.servers.ServerEntries;
import dev.deputy.settings.ProjectLimits;
import dev.deputy.settings.Settings;
import dev.deputy.settings.Trust;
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
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a project's agents know and reach beyond its own files: plugins, skills and MCP servers. */
public final class Extensions {
  public final List<Plugin> plugins;
  public final Snapshot<SortedMap<String, Skill>> skills;

  /** The servers that agents share, by name. None has started. */
  public final Snapshot<Map<String, Server>> servers;

  /** What decides which servers and skills there are, and what they start with. */
  record Surroundings(
      Options options,
      ProjectLimits limits,
      Settings settings,
      Trust trust,
      Map<String, String> env,
      Consumer<String> secrets) {}

  private final ClaudeFolders folders;
  private final Options options;
  private final Settings settings;
  private final Trust trust;
  private final Map<String, String> childEnv;
  private final Consumer<String> secrets;
  private final boolean onlyGivenServers;
  private final Host host;
  private final Path cwd;
  private final Consumer<String> notices;

  Extensions(ClaudeFolders folders, Surroundings surroundings, Consumer<String> notices) {
    this.folders = folders;
    this.options = surroundings.options;
    this.settings = surroundings.settings;
    this.trust = surroundings.trust;
    this.childEnv = surroundings.env;
    this.secrets = surroundings.secrets;
    this.onlyGivenServers = surroundings.limits.onlyGivenMcpServers();
    this.host = folders.host();
    this.cwd = folders.cwd();
    this.notices = notices;
    this.plugins = folders.plugins();
    skills =
        new Snapshot<>(
            () ->
                surroundings.limits.withoutSkills()
                    ? new TreeMap<>()
                    : SkillFolders.scan(
                        folders.named("skills"), folders.named("commands"), notices));
    servers = new Snapshot<>(this::loadServers);
    folders.named("workflows").stream()
        .filter(folder -> folder.plugin().isEmpty() && Files.isDirectory(folder.path()))
        .forEach(
            folder -> {
              if (Disk.list(folder.path()).stream()
                  .anyMatch(file -> Disk.name(file).endsWith(".js"))) {
                notices.accept(folder.path() + " has workflows, which Deputy does not support.");
              }
            });
  }

  boolean trusts(Origin origin) {
    return origin.source() != Origin.Source.PROJECT
        || trust.covers(requireNonNullElse(origin.folder(), cwd));
  }

  /** The plugin that this comes from. */
  public Optional<Plugin> owner(Origin origin) {
    return plugins.stream()
        .filter(
            plugin ->
                origin.source() == Origin.Source.PLUGIN && plugin.root().equals(origin.folder()))
        .findFirst();
  }

  /** The first scope to name a server has it. */
  private Map<String, Server> loadServers() {
    Map<String, Server> found = new LinkedHashMap<>();

    Path policy = policy();
    if (policy != null) {
      add(Json.readConfig(policy).path("mcpServers"), policy.toString(), "", Map.of(), found);
      return found;
    }
    options.ownServers.forEach(
        (name, exchange) ->
            permitted(new ServerEntry(name, "the host program", Json.object(), exchange))
                .ifPresent(server -> found.put(name, server)));
    add(options.mcpServers, "given at start", "", Map.of(), found);
    if (onlyGivenServers) {
      return found;
    }
    Path stateFolder = host.stateFolder();
    List<JsonNode> states =
        folders.sources().contains(SettingSource.USER)
                || folders.sources().contains(SettingSource.LOCAL)
            ? List.of(
                read(
                    () ->
                        stateFolder == null
                            ? Json.object()
                            : Json.readConfig(stateFolder.resolve("mcp.json"))),
                read(trust::claudeState))
            : List.of();
    for (Path folder :
        folders.sources().contains(SettingSource.LOCAL)
            ? List.of(cwd, Disk.projectRoot(cwd))
            : List.<Path>of()) {
      states.forEach(
          state ->
              add(
                  state.path("projects").path(folder.toString()).path("mcpServers"),
                  "local",
                  "",
                  Map.of(),
                  found));
    }
    ObjectNode own = projectServers();
    if (own.isEmpty() || trust.covers(cwd)) {
      add(own, ".mcp.json", "", Map.of(), found);
    } else {
      notices.accept(
          "This folder is not trusted, so the servers in .mcp.json do not start. "
              + Trust.HOW_TO_GIVE);
    }
    if (folders.sources().contains(SettingSource.USER)) {
      states.forEach(state -> add(state.path("mcpServers"), "user", "", Map.of(), found));
    }
    for (Plugin plugin : plugins) {
      plugin
          .servers()
          .forEach(
              config ->
                  add(
                      config,
                      "the plugin " + plugin.name(),
                      "plugin:" + plugin.name() + ":",
                      plugin.variables(),
                      found));
    }
    // Claude Code's /mcp keeps here what the user has turned off.
    for (Path folder : List.of(cwd, Disk.projectRoot(cwd))) {
      states.forEach(
          state ->
              Json.texts(state.path("projects").path(folder.toString()).path("disabledMcpServers"))
                  .stream()
                  .filter(name -> !options.mcpServers.has(name))
                  .forEach(found::remove));
    }
    return found;
  }

  /** The organisation's list of servers, which excludes all others. */
  private @Nullable Path policy() {
    Path managed = host.managed();
    return managed != null && Files.exists(managed.resolve("managed-mcp.json"))
        ? managed.resolve("managed-mcp.json")
        : null;
  }

  private ObjectNode projectServers() {
    ObjectNode servers = Json.object();
    for (Path folder : folders.projectFolders().reversed()) {
      read(() -> Json.readConfig(folder.resolve(".mcp.json")))
          .path("mcpServers")
          .properties()
          .forEach(server -> servers.set(server.getKey(), server.getValue()));
    }
    return servers.remove(settings.disabledProjectServers());
  }

  /** A list of servers holds no restriction, so one that cannot be read stops nothing else. */
  private JsonNode read(Supplier<JsonNode> config) {
    try {
      return config.get();
    } catch (DeputyException e) {
      notices.accept(DeputyException.describe(e));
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
      Map<String, String> env = new HashMap<>(childEnv);
      env.putAll(variables);
      String name = prefix + config.getKey();
      if (!found.containsKey(name)) {
        permitted(ServerEntries.of(name, origin, config.getValue(), env, notices))
            .ifPresent(server -> found.put(name, server));
      }
    }
  }

  /** The shared server of this name. */
  public Server server(String name) {
    Server server = servers.latest().get(name);
    if (server == null) {
      throw new DeputyException(
          "There is no MCP server named "
              + name
              + (projectServers().has(name)
                  ? " in force. " + Trust.HOW_TO_GIVE
                  : ". See deputy mcp list."));
    }
    return server;
  }

  /** A server that an agent's file declares for itself. */
  public Optional<Server> inline(String name, JsonNode config, Origin origin) {
    if (policy() != null || (onlyGivenServers && origin.source() != Origin.Source.FLAG)) {
      notices.accept(
          origin.where()
              + ": the MCP server "
              + name
              + " does not start, since only listed servers may.");
      return Optional.empty();
    }
    return permitted(ServerEntries.of(name, origin.where(), config, childEnv, notices));
  }

  private Optional<Server> permitted(ServerEntry entry) {
    if (!ServerEntries.isPermitted(entry, settings)) {
      notices.accept(
          "The MCP server "
              + entry.name()
              + " is ruled out by allowedMcpServers or deniedMcpServers.");
      return Optional.empty();
    }
    List<Path> roots = Stream.concat(Stream.of(cwd), folders.added().stream()).toList();
    return Optional.of(
        new Server(
            entry,
            new McpConnection.Surroundings(
                host, cwd, childEnv, roots, url -> Http.client(url, host), secrets),
            notices));
  }

  List<String> awaitingTrust() {
    Stream<String> servers =
        projectServers()
            .propertyStream()
            .filter(unused -> !trust.covers(cwd))
            .map(server -> ".mcp.json: " + server.getKey() + " " + Json.write(server.getValue()));
    return Stream.concat(
            servers,
            skills.latest().values().stream()
                .filter(skill -> skill.isActive() && !trusts(skill.origin()))
                .map(
                    skill ->
                        Disk.shown(cwd, Path.of(skill.origin().where())) + ": " + skill.powers()))
        .toList();
  }

  void close() {
    servers.taken().ifPresent(started -> Server.closeAll(started.values()));
  }
}
