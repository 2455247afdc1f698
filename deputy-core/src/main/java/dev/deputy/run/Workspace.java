package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.catalog.AgentFolders;
import dev.deputy.catalog.AgentFolders.Folder;
import dev.deputy.catalog.ProblemReport;
import dev.deputy.context.GitStatus;
import dev.deputy.context.Instructions;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.Origin;
import dev.deputy.definition.Origin.Source;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.hook.Hook;
import dev.deputy.journal.SessionStore;
import dev.deputy.permission.Limits;
import dev.deputy.permission.Rule;
import dev.deputy.permission.Rules;
import dev.deputy.permission.ToolList;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.plugin.Plugin;
import dev.deputy.process.Sandbox;
import dev.deputy.provider.ModelNames;
import dev.deputy.provider.Providers;
import dev.deputy.provider.Secrets;
import dev.deputy.settings.Settings;
import dev.deputy.settings.Trust;
import dev.deputy.tool.ToolNames;
import dev.deputy.util.Snapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * One project as all its sessions see it: settings, trust, models, agent files and instructions.
 */
public final class Workspace implements AutoCloseable {
  static final String HOW_TO_TRUST = "If you trust the folder, run deputy trust, or pass --trust.";

  private static final AgentInfo NOBODY =
      new AgentInfo(AgentInfo.MAIN, AgentInfo.MAIN, null, null, 0, "", null);

  public final Options options;
  public final Host host;
  public final Path cwd;
  public final Trust trust;
  public final Settings settings;
  public final Providers providers;
  public final ModelNames modelNames;
  public final SessionStore sessions;
  public final Extensions extensions;
  final ConfiguredHooks hooks;
  final List<Path> addedFolders = new CopyOnWriteArrayList<>();
  public final Map<String, String> childEnv;
  final Instructions instructions;
  final Snapshot<List<Instructions.Page>> pages;
  final Snapshot<String> gitStatus;
  final Snapshot<Optional<Path>> sandboxProgram;
  private final Snapshot<Catalog> catalog;
  private final AgentFolders agentFolders;
  private final Secrets secrets;
  private final Set<String> said = ConcurrentHashMap.newKeySet();

  public Workspace(Options options) {
    this.options = options;
    cwd = existingFolder(options.cwd);
    options.addedFolders.forEach(folder -> addedFolders.add(existingFolder(cwd.resolve(folder))));
    trust = new Trust(options.host, options.trust);
    settings = readSettings();
    Map<String, String> env = new HashMap<>(options.host.env());
    env.putAll(Json.textMap(settings.members("/env")));
    host = options.host.withEnv(env);
    providers =
        new Providers(
            host,
            new Providers.Config(
                settings.members("/providers"),
                Json.textMap(settings.members("/modelAliases")),
                settings.text("/apiKeyHelper")),
            options.providers,
            this::notice);
    modelNames = providers.names();
    secrets = providers.secrets();
    secrets.addFrom(options.host);
    secrets.removeFrom(env);
    env.put("CLAUDE_PROJECT_DIR", cwd.toString());
    extensions =
        new Extensions(
            this,
            Plugin.load(
                host,
                cwd,
                settings,
                options.pluginFolders.stream().map(cwd::resolve).toList(),
                this::notice));
    extensions.plugins.stream()
        .map(plugin -> plugin.root().resolve("bin"))
        .filter(Files::isDirectory)
        .forEach(bin -> env.merge("PATH", bin.toString(), (path, more) -> path + ":" + more));
    childEnv = Map.copyOf(env);
    Path state = host.stateFolder();
    sessions =
        new SessionStore(
            options.sessionFolder != null || state == null
                ? options.sessionFolder
                : state.resolve("sessions"));
    settings.notices().forEach(this::notice);
    hooks = new ConfiguredHooks(settings, cwd, extensions.plugins, options.hooks, this::notice);
    var limits =
        new Limits(
            new Rules(settings, cwd, host.home()),
            new WorkingFolder(cwd, host, null),
            new ToolList(null, List.of(), anchors()),
            List.of(),
            null,
            Set.of());
    Stream.concat(limits.rules().deny().stream(), limits.rules().ask().stream())
        .filter(
            rule ->
                !ToolNames.isPlausible(rule.tool())
                    && options.ownTools.stream().noneMatch(tool -> rule.names(tool.spec().name())))
        .forEach(
            rule ->
                notice(
                    "The rule "
                        + rule
                        + " names no tool that Deputy has, so it restricts nothing."));
    instructions =
        new Instructions(
            host,
            cwd,
            settings,
            options.sources,
            () -> trust.covers(cwd),
            limits::mayRead,
            this::notice);
    pages = new Snapshot<>(instructions::load);
    gitStatus = new Snapshot<>(() -> GitStatus.of(cwd, childEnv));
    sandboxProgram = new Snapshot<>(() -> Sandbox.find(options.host));
    agentFolders = new AgentFolders(host, options.agents, this::reportProblems);
    catalog = new Snapshot<>(this::scanAgents);
    reportProblems(options.agents);
  }

  public Settings readSettings() {
    return Settings.load(options.host, cwd, flagLayers(), options.sources, () -> trust.covers(cwd));
  }

  static Path existingFolder(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new DeputyException(folder.toAbsolutePath() + " is not a folder.");
    }
    return Disk.real(folder);
  }

  Rule.Anchors anchors() {
    return new Rule.Anchors(cwd, cwd, host.home());
  }

  private List<Settings.Layer> flagLayers() {
    ObjectNode rules =
        Json.object("permissions", Json.object("allow", options.allow, "deny", options.deny));
    List<Settings.Layer> layers =
        new ArrayList<>(
            List.of(new Settings.Layer(SettingSource.FLAG, "given at start", cwd, rules, true)));
    for (String value : options.settings.reversed()) {
      boolean inline = value.strip().startsWith("{");
      layers.add(
          new Settings.Layer(
              SettingSource.FLAG,
              inline ? "--settings" : value,
              inline ? cwd : requireNonNullElse(cwd.resolve(value).getParent(), cwd),
              Json.inlineOrFile(value, cwd, "--settings"),
              true));
    }
    return layers;
  }

  /** Says what an untrusted folder's settings lose, and refuses to go on without their guards. */
  void checkWithheld() {
    for (Settings.Withheld withheld : settings.withheld()) {
      if (withheld.key().equals("hooks")
          && hooks.allowsOwn()
          && hooks.parse(withheld.value(), withheld.origin()).stream().anyMatch(Hook::isGuard)) {
        throw new DeputyException(
            withheld.origin()
                + " has a PreToolUse guard, which cannot run in an untrusted folder, and nothing runs without it. "
                + HOW_TO_TRUST);
      }
    }
    if (!settings.withheld().isEmpty()) {
      notice(
          "This folder is not trusted, so these settings are not applied: "
              + settings.withheld().stream()
                  .map(Settings.Withheld::key)
                  .distinct()
                  .collect(joining(", "))
              + ". "
              + HOW_TO_TRUST);
    }
  }

  /** What the project would run or grant if it were trusted. */
  public List<String> awaitingTrust() {
    List<String> lines = new ArrayList<>();
    settings
        .withheld()
        .forEach(
            withheld ->
                lines.add(
                    Disk.shown(cwd, Path.of(withheld.origin()))
                        + ": "
                        + withheld.key()
                        + " "
                        + Json.write(withheld.value())));
    for (AgentDefinition agent : knownCatalog().agents()) {
      for (String field : Resolver.needingTrust(agent)) {
        if (!trusts(agent.origin())) {
          lines.add(
              Disk.shown(cwd, Path.of(agent.origin().where()))
                  + ": "
                  + field
                  + " "
                  + Json.write(Json.tree(agent).path(field)));
        }
      }
    }
    lines.addAll(extensions.awaitingTrust());
    return lines;
  }

  /** Whether what this origin declares may run things and grant things. */
  boolean trusts(Origin origin) {
    return origin.source() != Source.PROJECT
        || trust.covers(requireNonNullElse(origin.folder(), cwd));
  }

  /** The agents as they were on disk no earlier than this {@link System#nanoTime}. */
  public Catalog catalog(long since) {
    return catalog.since(since);
  }

  public Catalog knownCatalog() {
    return catalog.latest();
  }

  private Catalog scanAgents() {
    Catalog scanned = agentFolders.scan(folders("agents"));
    ProblemReport.onSize(scanned, this::notice);
    return scanned;
  }

  /**
   * Each {@code .claude} subfolder of this name: managed, the project's from the nearest up, added,
   * the user's.
   */
  List<Folder> folders(String name) {
    List<Folder> folders = new ArrayList<>();
    Path user = host.claudeFolder();
    if (host.managed() != null) {
      folders.add(
          new Folder(Source.MANAGED, host.managed().resolve(".claude").resolve(name), null, ""));
    }

    Stream<Path> own =
        options.sources.contains(SettingSource.PROJECT)
            ? host.projectFolders(cwd).stream()
            : Stream.empty();
    Stream.concat(own, addedFolders.stream())
        .filter(folder -> user == null || !folder.resolve(".claude").equals(Disk.real(user)))
        .forEach(
            folder ->
                folders.add(
                    new Folder(
                        Source.PROJECT, folder.resolve(".claude").resolve(name), folder, "")));
    if (user != null && options.sources.contains(SettingSource.USER)) {
      folders.add(new Folder(Source.USER, user.resolve(name), null, ""));
    }
    for (Plugin plugin : extensions.plugins) {
      plugin
          .places(name)
          .forEach(
              place -> folders.add(new Folder(Source.PLUGIN, place, plugin.root(), plugin.name())));
      if (name.equals("skills") && Files.exists(plugin.root().resolve("SKILL.md"))) {
        folders.add(new Folder(Source.PLUGIN, plugin.root(), plugin.root(), plugin.name()));
      }
    }
    return folders;
  }

  private void reportProblems(List<AgentFile> files) {
    ProblemReport.onFiles(files, this::notice);
  }

  /** Tells the user something, once. */
  public void notice(String text) {
    notice(text, false);
  }

  private void notice(String text, boolean debug) {
    if (said.add(text)) {
      Tree.tell(options.listeners, new Event.Notice(NOBODY, text, debug));
    }
  }

  /** A key that a command or a file reveals goes neither to a model nor into a journal. */
  String withoutKeys(String text) {
    return secrets.mask(text);
  }

  @Override
  public void close() {
    extensions.close();
    providers.close();
  }
}
