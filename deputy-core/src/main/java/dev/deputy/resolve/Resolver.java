package dev.deputy.resolve;

import static dev.deputy.resolve.Choices.definition;
import static dev.deputy.resolve.Choices.given;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Origin;
import dev.deputy.definition.Setting;
import dev.deputy.event.AgentInfo;
import dev.deputy.hook.Hook;
import dev.deputy.model.Effort;
import dev.deputy.permission.Rule;
import dev.deputy.permission.ToolList;
import dev.deputy.permission.WriteScope;
import dev.deputy.project.Options;
import dev.deputy.project.Project;
import dev.deputy.provider.ModelRef;
import dev.deputy.settings.Trust;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Turns a definition, its parent, the settings and the call into a {@link RunSpec}. It starts
 * nothing.
 */
public final class Resolver {

  private static final Set<String> MAIN_ONLY =
      Set.of("AskUserQuestion", "EnterPlanMode", "ExitPlanMode");

  private static final Set<String> DELEGATING = Set.of("Agent", "SendMessage");
  private static final Set<String> FOREGROUND_ONLY =
      Set.of("ListMcpResourcesTool", "ReadMcpResourceTool");

  private final Project project;
  private final Host host;
  private final Options options;
  private final AgentDefinition agent;
  private final @Nullable RunSpec parent;
  private final Overrides call;
  private final Path cwd;
  private final boolean trusted;
  private final Choices choices = new Choices();
  private final List<String> notices = new ArrayList<>();

  private Resolver(
      Project project, Path cwd, AgentDefinition agent, @Nullable RunSpec parent, Overrides call) {
    this.project = project;
    this.host = project.host;
    this.options = project.options;
    this.agent = agent;
    this.parent = parent;
    this.call = call;
    this.cwd = cwd;
    this.trusted = Project.needingTrust(agent).isEmpty() || project.trusts(agent.origin());
  }

  /** With no parent, resolves the main agent. The folder is the session's. */
  public static RunSpec resolve(
      Project project, Path cwd, AgentDefinition agent, @Nullable RunSpec parent, Overrides call) {
    return new Resolver(project, cwd, agent, parent, call).resolve();
  }

  /** The main agent's definition: the one named by a flag or setting, else Deputy's own. */
  public static AgentDefinition mainDefinition(Project project) {
    String name =
        project.options.agent != null ? project.options.agent : project.settings.mainAgent();
    return name != null
        ? project.knownCatalog().get(name)
        : requireNonNull(
            AgentFile.of(
                    AgentInfo.MAIN,
                    Json.object("description", "The main agent"),
                    new Origin(Origin.Source.BUILT_IN, "built in", null))
                .definition());
  }

  /** A fork is its parent, one level down. Its spending counts against the parent's budget. */
  public static RunSpec fork(Project project, Path cwd, RunSpec parent, Overrides call) {
    List<WriteScope> scopes = new ArrayList<>(parent.scopes());
    if (call.planning()) {
      scopes.add(WriteScope.planMode(cwd, project.host));
    }
    return new RunSpec(
        parent.agent(),
        parent.depth() + 1,
        requireNonNullElse(call.pinned(), parent.model()),
        parent.effort(),
        null,
        parent.tools(),
        parent.builtInTools(),
        scopes,
        parent.hooks().stream().filter(Hook::isGuard).toList(),
        parent.outsideTools(),
        parent.memory(),
        parent.agent().maxTurns(),
        null,
        null,
        !Boolean.FALSE.equals(call.background()) && !project.variables.backgroundIsOff(),
        call.worktree(),
        true,
        parent.trusted(),
        List.of(),
        List.of());
  }

  private RunSpec resolve() {
    boolean main = parent == null;
    int depth = parent == null ? 0 : parent.depth() + 1;
    var tools =
        new ToolList(
            agent.tools(), agent.disallowedTools(), new Rule.Anchors(cwd, cwd, host.home()));
    var modelChoice = new ModelChoice(project, agent, parent, call, choices);
    ModelRef model = modelChoice.model();
    Effort effort = modelChoice.effort();
    boolean background = background();
    Path memory =
        agent.memory() == null || !trusted || project.variables.memoryIsOff()
            ? null
            : MemoryFolder.of(agent.memory(), agent.name(), cwd, host);
    List<String> builtIn =
        ToolNames.BUILT_IN.stream()
            .filter(
                name -> tools.has(name) || (memory != null && RunSpec.MEMORY_TOOLS.contains(name)))
            .filter(
                name ->
                    (main || !MAIN_ONLY.contains(name))
                        && (depth < project.variables.maxDepth() || !DELEGATING.contains(name))
                        && !(background && FOREGROUND_ONLY.contains(name)))
            .toList();
    PermissionMode mode = mode();
    List<Hook> hooks = hooks();
    List<RunSpec.Named> outside =
        new ArrayList<>(parent == null ? List.of() : parent.outsideTools());
    if (agent.writes() != null) {
      outside.add(new RunSpec.Named(tools, agent.mcpServers()));
    }
    List<String> lacking =
        ToolNames.unknownIn(requireNonNullElse(agent.tools(), List.of())).stream()
            .filter(
                name ->
                    options.ownTools.stream()
                        .noneMatch(tool -> Text.key(tool.spec().name()).equals(Text.key(name))))
            .toList();
    if (!lacking.isEmpty()) {
      notices.add(
          agent.origin().where()
              + ": Deputy has no "
              + String.join(", ", lacking)
              + ", so the agent runs without.");
    }
    if (!trusted) {
      notices.add(
          agent.origin().where()
              + ": the folder is not trusted, so these fields are not applied: "
              + String.join(", ", Project.needingTrust(agent))
              + ". "
              + Trust.HOW_TO_GIVE);
    }
    return new RunSpec(
        agent,
        depth,
        model,
        effort,
        mode,
        tools,
        builtIn,
        scopes(),
        hooks,
        outside,
        own("memory", memory, "none"),
        choices.first(
            "maxTurns",
            "no limit",
            given("--max-turns", main ? options.maxTurns : null),
            definition(agent.maxTurns())),
        own("budget", agent.budget(), "no limit"),
        choices.first(
            "outputSchema",
            "none",
            given("--json-schema", main ? options.outputSchema : null),
            given(
                "the program",
                Optional.ofNullable(options.resultTypes.get(agent.name()))
                    .<JsonNode>map(Json::reportSchema)
                    .orElse(null)),
            definition(agent.outputSchema())),
        background,
        !main
            && Boolean.TRUE.equals(
                choices.first(
                    "isolation",
                    "false",
                    given("the call", call.worktree() ? true : null),
                    definition(agent.worktree() ? true : null))),
        false,
        trusted,
        choices.made,
        notices);
  }

  private boolean background() {
    return parent != null
        && Boolean.TRUE.equals(
            choices.first(
                "background",
                "",
                given(
                    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS",
                    project.variables.backgroundIsOff() ? false : null),
                definition(agent.background() ? true : null),
                given("the call", call.background()),
                given("default", true)));
  }

  /** No agent file raises itself to bypass, and an untrusted one loosens nothing. */
  private @Nullable PermissionMode mode() {
    PermissionMode own = agent.permissionMode();
    if (own == PermissionMode.BYPASS_PERMISSIONS) {
      notices.add(
          agent.origin().where()
              + ": permissionMode bypassPermissions is not applied. Only you can choose that mode.");
    }
    if (own != null
        && (own == PermissionMode.BYPASS_PERMISSIONS
            || project.settings.disables(own)
            || (own.isLoose() && !trusted))) {
      own = null;
    }
    if (parent != null) {
      return choices.first("permissionMode", "the parent's", definition(own));
    }

    return choices.first(
        "permissionMode",
        "default",
        given("--permission-mode", options.mode),
        definition(own),
        given("the defaultMode setting", project.settings.defaultMode()));
  }

  private List<WriteScope> scopes() {
    List<WriteScope> scopes = new ArrayList<>(parent == null ? List.of() : parent.scopes());
    List<String> own = own("writes", agent.writes(), "no limit");
    if (own != null) {
      Path root = cwd.equals(project.cwd) ? home() : cwd;
      scopes.add(
          new WriteScope(
              "the agent " + agent.name() + (root.equals(cwd) ? "" : " of " + root),
              root,
              own,
              host));
    }
    if (call.planning()) {
      scopes.add(WriteScope.planMode(cwd, project.host));
    }
    return scopes;
  }

  /**
   * Where the paths in the agent's file start: its project, if the session runs in or below that.
   */
  private Path home() {
    Path folder = agent.origin().folder();
    return agent.origin().source() == Origin.Source.PROJECT
            && folder != null
            && project.cwd.startsWith(folder)
        ? folder
        : project.cwd;
  }

  private List<Hook> hooks() {
    List<Hook> hooks =
        new ArrayList<>(
            parent == null ? List.of() : parent.hooks().stream().filter(Hook::isGuard).toList());
    List<Hook> own =
        agent.hooks().isEmpty()
            ? List.of()
            : Hook.parse(agent.hooks(), agent.origin().where(), unused -> {});
    boolean allowed =
        trusted && (project.hooks.allowsOwn() || agent.origin().source() == Origin.Source.MANAGED);
    if (!allowed && own.stream().anyMatch(Hook::isGuard)) {
      String refusal =
          "The agent "
              + agent.name()
              + " has a PreToolUse guard and does not run without it. "
              + (trusted
                  ? "Hooks are turned off in the settings."
                  : "Its folder is not trusted. " + Trust.HOW_TO_GIVE);
      throw new LostGuardException(refusal);
    }
    for (Hook hook : allowed ? own : List.<Hook>of()) {
      Hook effective =
          project.hooks.declaredIn(
              home(),
              parent != null && hook.event().equals("Stop")
                  ? new Hook("SubagentStop", "", hook.handler(), hook.origin(), null)
                  : hook);
      if (!hooks.contains(effective)) {
        hooks.add(effective);
      }
      choices.made.add(
          new Setting(
              "hook",
              effective.event() + " " + effective.matcher() + " " + Json.write(hook.handler()),
              "the definition"));
    }
    return hooks;
  }

  private <T> @Nullable T own(String field, @Nullable T value, String otherwise) {
    return choices.first(field, otherwise, definition(value));
  }
}
