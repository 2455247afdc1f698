package dev.deputy.project;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.catalog.AgentFolders;
import dev.deputy.catalog.ProblemReport;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.Origin;
import dev.deputy.event.Event;
import dev.deputy.hook.Hook;
import dev.deputy.journal.SessionStore;
import dev.deputy.permission.Limits;
import dev.deputy.permission.Rule;
import dev.deputy.permission.Rules;
import dev.deputy.permission.ToolList;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.plugin.EnabledPlugins;
import dev.deputy.plugin.Plugin;
import dev.deputy.process.GitConfig;
import dev.deputy.process.Sandbox;
import dev.deputy.provider.ModelNames;
import dev.deputy.provider.Providers;
import dev.deputy.provider.Secrets;
import dev.deputy.settings.ProjectLimits;
import dev.deputy.settings.SavedRules;
import dev.deputy.settings.Settings;
import dev.deputy.settings.Trust;
import dev.deputy.settings.Variables;
import dev.deputy.tool.ToolNames;
import dev.deputy.util.NameIndex;
import dev.deputy.util.Snapshot;
import dev.deputy.worktree.Worktrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One project as all its sessions see it: settings, trust, models, agent files and instructions.
 */
public final class Project implements AutoCloseable {

  private static final String KEPT = "given when the session began";

  /** All that commands get of a host program's own environment. */
  public static final Pattern USUAL_VARIABLE =
      Pattern.compile("PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LC_\\w+|JAVA_HOME");

  public final Options options;
  public final Host host;
  public final Path cwd;
  public final Trust trust;
  public final Settings settings;
  public final Providers providers;
  public final ModelNames modelNames;
  public final SessionStore sessions;
  public final Extensions extensions;
  public final Variables variables;
  public final ConfiguredHooks hooks;
  public final List<Path> addedFolders = new CopyOnWriteArrayList<>();
  public final Map<String, String> childEnv;
  public final Instructions instructions;
  public final Snapshot<List<Instructions.Page>> pages;
  public final Snapshot<String> gitStatus;
  public final NameIndex fileNames = new NameIndex();
  private final ProjectLimits kept;
  private final ProjectLimits limits;
  private final Set<SettingSource> sources;
  private final Snapshot<Optional<Path>> sandboxProgram;
  private final Snapshot<Catalog> catalog;
  private final AgentFolders agentFolders;
  private final ClaudeFolders folders;
  private final Secrets secrets;
  private final Set<String> said = ConcurrentHashMap.newKeySet();

  public Project(Options options) {
    this(options, ProjectLimits.NONE);
  }

  private Project(Options options, ProjectLimits kept) {
    this.options = options;
    this.kept = kept;
    List<SettingSource> chosen =
        options.sources == null ? kept.sources() : options.sources.stream().sorted().toList();
    sources = chosen == null ? EnumSet.allOf(SettingSource.class) : Set.copyOf(chosen);
    cwd = existingFolder(options.cwd);
    options.addedFolders.forEach(folder -> addedFolders.add(existingFolder(cwd.resolve(folder))));
    trust = new Trust(options.host, options.trust);
    settings = readSettings();
    limits =
        new ProjectLimits(
                ProjectLimits.restrictionsIn(
                    settings.layers().stream()
                        .filter(
                            layer ->
                                layer.source() == SettingSource.FLAG
                                    && !layer.origin().equals(KEPT))
                        .toList()),
                chosen,
                options.pluginFolders.stream().map(cwd::resolve).toList(),
                options.onlyGivenMcpServers,
                !options.skills)
            .keeping(kept);
    Map<String, String> env = new HashMap<>(options.host.env());
    env.putAll(settings.env());
    host = options.host.withEnv(env);
    variables = new Variables(host);
    if (!options.singleUser) {
      env.entrySet()
          .removeIf(
              variable ->
                  variable.getValue().equals(System.getenv(variable.getKey()))
                      && !USUAL_VARIABLE.matcher(variable.getKey()).matches()
                      && !options.passedVariables.contains(variable.getKey()));
      env.putAll(settings.env());
    }
    providers =
        new Providers(
            host,
            new Providers.Config(
                settings.providers(), settings.modelAliases(), settings.apiKeyHelper()),
            options.providers,
            this::notice);
    modelNames = providers.names();
    secrets = providers.secrets();
    secrets.addFrom(options.host);
    secrets.addStored(options.host);
    secrets.removeFrom(env);
    env.put("CLAUDE_PROJECT_DIR", cwd.toString());
    List<Plugin> plugins =
        EnabledPlugins.load(
            host,
            cwd,
            settings,
            limits.plugins(),
            sources.contains(SettingSource.USER),
            this::notice);
    plugins.stream()
        .map(plugin -> plugin.root().resolve("bin"))
        .filter(Files::isDirectory)
        .forEach(bin -> env.merge("PATH", bin.toString(), (path, more) -> path + ":" + more));
    childEnv = Map.copyOf(env);
    folders = new ClaudeFolders(host, cwd, sources, addedFolders, plugins, trust);
    extensions =
        new Extensions(
            folders,
            new Extensions.Surroundings(options, limits, settings, trust, childEnv, secrets::add),
            this::notice);
    Path state = host.stateFolder();
    sessions =
        new SessionStore(
            options.sessionFolder != null
                ? Disk.real(options.sessionFolder)
                : state == null ? null : Disk.real(state.resolve("sessions")));
    settings.notices().forEach(this::notice);
    hooks = new ConfiguredHooks(settings, cwd, extensions.plugins, options.hooks, this::notice);
    var bounds =
        new Limits(
            new Rules(settings, cwd, host.home()),
            new WorkingFolder(cwd, host, null),
            new ToolList(null, List.of(), anchors()),
            List.of(),
            null,
            Set.of(),
            null,
            false);
    Stream.concat(bounds.rules().deny().stream(), bounds.rules().ask().stream())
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
            host, cwd, settings, sources, () -> trust.covers(cwd), bounds::mayRead, this::notice);
    pages = new Snapshot<>(instructions::load);
    gitStatus = new Snapshot<>(() -> mayUseGit() ? GitStatus.of(cwd, childEnv) : "");
    sandboxProgram = new Snapshot<>(() -> Sandbox.find(options.host));
    agentFolders = new AgentFolders(host, options.agents, this::reportProblems);
    catalog = new Snapshot<>(this::scanAgents);
    reportProblems(options.agents);
  }

  public Settings readSettings() {
    return Settings.load(options.host, cwd, flagLayers(), sources, () -> trust.covers(cwd));
  }

  /** What the program or its flags restrict, for a session to store. */
  public ProjectLimits limits() {
    return limits;
  }

  /** What the user's and the organisation's settings restrict. Another machine may lack those. */
  public List<ProjectLimits.Given> machineRestrictions() {
    return ProjectLimits.restrictionsIn(
        settings.layers().stream()
            .filter(
                layer ->
                    layer.source() == SettingSource.USER || layer.source() == SettingSource.MANAGED)
            .toList());
  }

  /**
   * This project, or if a session was restricted in other ways, one that is too. The caller closes
   * that.
   */
  public Project restrictedBy(ProjectLimits earlier) {
    return limits.keeping(earlier).equals(limits) ? this : new Project(options, earlier);
  }

  public Optional<Path> sandboxProgram() {
    return sandboxProgram.latest();
  }

  public boolean hasSandbox() {
    return sandboxProgram().isPresent();
  }

  public Optional<String> sandboxProblem() {
    return Sandbox.problem(options.host);
  }

  /** Git obeys a repository's configuration, which can run programs. */
  public boolean mayUseGit() {
    return trust.covers(cwd) || GitConfig.isInert(cwd);
  }

  public SavedRules savedRules() {
    return new SavedRules(options.host.stateFolder(), Disk.projectRoot(cwd));
  }

  public List<String> savedRulesInForce() {
    return sources.contains(SettingSource.USER) ? savedRules().list() : List.of();
  }

  /** Overwrites the keys in a command's stored output. */
  public void scrubKeys(Path file) throws IOException {
    secrets.scrub(file);
  }

  public Worktrees worktrees() {
    if (!mayUseGit()) {
      throw new DeputyException(
          "This folder is not trusted, and its git configuration could run programs. "
              + Trust.HOW_TO_GIVE);
    }
    return new Worktrees(childEnv);
  }

  public static Path existingFolder(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new DeputyException(folder.toAbsolutePath() + " is not a folder.");
    }
    return Disk.real(folder);
  }

  private Rule.Anchors anchors() {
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
    kept.settings()
        .forEach(
            given ->
                layers.add(
                    new Settings.Layer(
                        SettingSource.FLAG, KEPT, given.base(), given.values(), true)));
    return layers;
  }

  /** Says what an untrusted folder's settings lose, and refuses to go on without their guards. */
  public void checkWithheld() {
    for (Settings.Withheld withheld : settings.withheld()) {
      if (withheld.key().equals("hooks")
          && hooks.allowsOwn()
          && hooks.parse(withheld.value(), withheld.origin()).stream().anyMatch(Hook::isGuard)) {
        throw new DeputyException(
            withheld.origin()
                + " has a PreToolUse guard, which cannot run in an untrusted folder, and nothing runs without it. "
                + Trust.HOW_TO_GIVE);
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
              + Trust.HOW_TO_GIVE);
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
      for (String field : needingTrust(agent)) {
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

  /** The fields of a definition that run or grant something. */
  public static List<String> needingTrust(AgentDefinition agent) {
    List<String> fields = new ArrayList<>();
    if (!agent.hooks().isEmpty() && !Hook.parse(agent.hooks(), "", unused -> {}).isEmpty()) {
      fields.add("hooks");
    }
    if (agent.mcpServers().valueStream().anyMatch(JsonNode::isObject)) {
      fields.add("mcpServers");
    }
    if (agent.permissionMode() != null && agent.permissionMode().isLoose()) {
      fields.add("permissionMode");
    }
    if (agent.verify() != null) {
      fields.add("verify");
    }
    if (agent.memory() != null) {
      fields.add("memory");
    }
    return fields;
  }

  /** Whether what this origin declares may run things and grant things. */
  public boolean trusts(Origin origin) {
    return extensions.trusts(origin);
  }

  /** The agents as they were on disk no earlier than this {@link System#nanoTime}. */
  public Catalog catalog(long since) {
    return catalog.since(since);
  }

  public Catalog knownCatalog() {
    return catalog.latest();
  }

  private Catalog scanAgents() {
    Catalog scanned = agentFolders.scan(folders.named("agents"));
    ProblemReport.onSize(scanned, this::notice);
    return scanned;
  }

  private void reportProblems(List<AgentFile> files) {
    ProblemReport.onFiles(files, this::notice);
  }

  /** Tells the user something, once. */
  public void notice(String text) {
    notice(text, false);
  }

  private void notice(String text, boolean debug) {
    if (isNews(text)) {
      options.listeners.tell(Event.Notice.general(text, debug, options.host.clock().instant()));
    }
  }

  /** Whether the user has yet to be told this. It then counts as told. */
  public boolean isNews(String text) {
    return said.add(text);
  }

  /** A key that a command or a file reveals goes neither to a model nor into a journal. */
  public String withoutKeys(String text) {
    return secrets.mask(text);
  }

  @Override
  public void close() {
    extensions.close();
    providers.close();
  }
}
