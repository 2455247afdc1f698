package dev.deputy.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.context.AgentMemory;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Origin;
import dev.deputy.definition.Setting;
import dev.deputy.event.AgentInfo;
import dev.deputy.hook.Hook;
import dev.deputy.model.Effort;
import dev.deputy.permission.ToolList;
import dev.deputy.permission.WriteScope;
import dev.deputy.provider.ModelRef;
import dev.deputy.settings.Settings;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Turns a definition, its parent, the settings and the call into a {@link RunSpec}. It starts
 * nothing.
 */
public final class Resolver {
  /**
   * What the caller asks for. Null leaves the choice to others.
   *
   * @param pinned the model of an agent that is being resumed
   * @param planning whether the parent is in plan mode
   */
  public record Call(
      @Nullable String model,
      @Nullable ModelRef pinned,
      @Nullable Effort effort,
      @Nullable Boolean background,
      boolean worktree,
      boolean planning) {
    public static final Call PLAIN = pinnedTo(null);

    static Call pinnedTo(@Nullable ModelRef model) {
      return new Call(null, model, null, null, false, false);
    }
  }

  static final List<String> MEMORY_TOOLS = List.of("Read", "Write", "Edit");
  static final Set<String> MAIN_ONLY = Set.of("AskUserQuestion", "EnterPlanMode", "ExitPlanMode");

  private static final Set<String> DELEGATING = Set.of("Agent", "SendMessage");
  private static final Set<String> FOREGROUND_ONLY =
      Set.of("ListMcpResourcesTool", "ReadMcpResourceTool");

  private final Workspace workspace;
  private final Host host;
  private final Options options;
  private final AgentDefinition agent;
  private final @Nullable RunSpec parent;
  private final Call call;
  private final boolean trusted;
  private final List<Setting> sources = new ArrayList<>();

  private Resolver(
      Workspace workspace, AgentDefinition agent, @Nullable RunSpec parent, Call call) {
    this.workspace = workspace;
    this.host = workspace.host;
    this.options = workspace.options;
    this.agent = agent;
    this.parent = parent;
    this.call = call;
    this.trusted = needingTrust(agent).isEmpty() || workspace.trusts(agent.origin());
  }

  /** With no parent, resolves the main agent. */
  public static RunSpec resolve(
      Workspace workspace, AgentDefinition agent, @Nullable RunSpec parent, Call call) {
    return new Resolver(workspace, agent, parent, call).resolve();
  }

  /** The main agent's definition: the one named by a flag or setting, else Deputy's own. */
  public static AgentDefinition mainDefinition(Workspace workspace) {
    String name =
        workspace.options.agent != null
            ? workspace.options.agent
            : workspace.settings.text("/agent");
    return name != null
        ? workspace.knownCatalog().get(name)
        : requireNonNull(
            AgentFile.of(
                    AgentInfo.MAIN,
                    Json.object("description", "The main agent"),
                    new Origin(Origin.Source.BUILT_IN, "built in", null))
                .definition());
  }

  /** A fork is its parent, one level down. Its spending counts against the parent's budget. */
  static RunSpec fork(RunSpec parent, Call call, Workspace workspace) {
    List<WriteScope> scopes = new ArrayList<>(parent.scopes());
    if (call.planning) {
      scopes.add(planScope(workspace));
    }
    return new RunSpec(
        parent.agent(),
        parent.depth() + 1,
        requireNonNullElse(call.pinned, parent.model()),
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
        !Boolean.FALSE.equals(call.background)
            && !workspace.host.isOn("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"),
        call.worktree,
        true,
        parent.trusted(),
        List.of());
  }

  static WriteScope planScope(Workspace workspace) {
    return new WriteScope("plan mode", workspace.cwd, List.of(), workspace.host);
  }

  /** A parent's loose mode, or its plan mode, wins. */
  static PermissionMode cascade(PermissionMode parent, @Nullable PermissionMode own) {
    return own == null || parent.isLoose() || parent == PermissionMode.PLAN ? parent : own;
  }

  static int maxDepth(Host host) {
    return host.number("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH", 3, 0);
  }

  /** The fields of a definition that run or grant something. */
  public static List<String> needingTrust(AgentDefinition agent) {
    List<String> fields = new ArrayList<>();
    if (!agent.hooks().isEmpty() && !Hook.parse(agent.hooks(), "", _ -> {}).isEmpty()) {
      fields.add("hooks");
    }
    if (agent.mcpServers().valueStream().anyMatch(JsonNode::isObject)) {
      fields.add("mcpServers");
    }
    if (agent.permissionMode() != null
        && agent.permissionMode() != PermissionMode.PLAN
        && agent.permissionMode() != PermissionMode.DONT_ASK
        && agent.permissionMode() != PermissionMode.DEFAULT) {
      fields.add("permissionMode");
    }
    if (agent.memory() != null) {
      fields.add("memory");
    }
    return fields;
  }

  private RunSpec resolve() {
    boolean main = parent == null;
    int depth = parent == null ? 0 : parent.depth() + 1;
    var tools = new ToolList(agent.tools(), agent.disallowedTools(), workspace.anchors());
    ModelRef model = model();
    Effort effort = effort();
    boolean background = background();
    Path memory =
        agent.memory() == null || !trusted || host.isOn("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
            ? null
            : AgentMemory.folder(agent.memory(), agent.name(), workspace.cwd, host);
    List<String> builtIn =
        ToolNames.BUILT_IN.stream()
            .filter(name -> tools.has(name) || (memory != null && MEMORY_TOOLS.contains(name)))
            .filter(
                name ->
                    (main || !MAIN_ONLY.contains(name))
                        && (depth < maxDepth(host) || !DELEGATING.contains(name))
                        && !(background && FOREGROUND_ONLY.contains(name)))
            .toList();
    PermissionMode mode = mode();
    List<Hook> hooks = hooks();
    List<RunSpec.Named> outside =
        new ArrayList<>(parent == null ? List.of() : parent.outsideTools());
    if (agent.writes() != null) {
      outside.add(new RunSpec.Named(tools, agent.mcpServers()));
    }
    if (!trusted) {
      workspace.notice(
          agent.origin().where()
              + ": the folder is not trusted, so these fields are not applied: "
              + String.join(", ", needingTrust(agent))
              + ". "
              + Workspace.HOW_TO_TRUST);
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
        first(
            "maxTurns",
            "no limit",
            from("--max-turns", main ? options.maxTurns : null),
            from(file(), agent.maxTurns())),
        own("budget", agent.budget(), "no limit"),
        first(
            "outputSchema",
            "none",
            from("--json-schema", main ? options.outputSchema : null),
            from(
                "the program",
                Optional.ofNullable(options.resultTypes.get(agent.name()))
                    .<JsonNode>map(Json::reportSchema)
                    .orElse(null)),
            from(file(), agent.outputSchema())),
        background,
        !main
            && Boolean.TRUE.equals(
                first(
                    "isolation",
                    "false",
                    from("the call", call.worktree ? true : null),
                    from(file(), agent.worktree() ? true : null))),
        false,
        trusted,
        sources);
  }

  private ModelRef model() {
    if (call.pinned != null) {
      return call.pinned;
    }
    String name;
    if (parent == null) {
      name =
          first(
              "model",
              "sonnet",
              from("--model", options.model),
              from(file(), "inherit".equals(agent.model()) ? null : agent.model()),
              variable("DEPUTY_MODEL"),
              variable("ANTHROPIC_MODEL"),
              setting("model"),
              variable("ANTHROPIC_DEFAULT_MODEL"));
      // An alias in a file must not move a session off the provider that the user chose.
      String chosen =
          Stream.of(
                  host.variable("DEPUTY_MODEL"),
                  host.variable("ANTHROPIC_MODEL"),
                  Json.text(
                      workspace.settings.get(
                          "/model", layer -> layer.source() != SettingSource.PROJECT)))
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(null);
      ModelRef usual =
          options.model != null || chosen == null
              ? null
              : workspace.modelNames.resolve(chosen, null);
      return settled(
          workspace.modelNames.resolve(
              requireNonNullElse(name, "sonnet"),
              usual != null && !usual.provider().equals(ModelRef.ANTHROPIC) ? usual : null));
    }
    boolean researcher = agent.origin().source() == Origin.Source.BUILT_IN && !agent.resumable();
    Choice<String> variable =
        from(
            "CLAUDE_CODE_SUBAGENT_MODEL",
            "inherit".equals(host.variable("CLAUDE_CODE_SUBAGENT_MODEL"))
                ? null
                : host.variable("CLAUDE_CODE_SUBAGENT_MODEL"));
    name =
        first(
            "model",
            "",
            from(
                variable.source,
                host.isOn("CLAUDE_CODE_SUBAGENT_MODEL_FORCE") ? variable.value : null),
            from("the call", call.model),
            from(file(), agent.model()),
            from(variable.source, researcher ? null : variable.value),
            from("the parent", "inherit"));
    ModelRef model = workspace.modelNames.resolve(requireNonNull(name), parent.model());
    return settled(
        researcher && agent.name().equals("Explore") && workspace.modelNames.outranks(model, "opus")
            ? workspace.modelNames.resolve("opus", model)
            : model);
  }

  private ModelRef settled(ModelRef model) {
    sources.add(new Setting("model", model.toString(), sources.removeLast().source()));
    return model;
  }

  private @Nullable Effort effort() {
    return first(
        "effort",
        "medium, or the nearest that the model takes",
        level(variable("CLAUDE_CODE_EFFORT_LEVEL")),
        from("the call", call.effort),
        from("--effort", parent == null ? options.effort : null),
        from(file(), agent.effort()),
        parent == null ? level(setting("effortLevel")) : from("the parent", parent.effort()));
  }

  private static Choice<Effort> level(Choice<String> choice) {
    Effort effort = choice.value == null ? null : Json.constant(Effort.class, choice.value);
    if (effort == null && choice.value != null && !choice.value.matches("auto|unset")) {
      throw new DeputyException(
          choice.source
              + " is '"
              + choice.value
              + "'. Use one of "
              + String.join(", ", Json.names(Effort.class))
              + ".");
    }
    return from(choice.source, effort);
  }

  private boolean background() {
    return parent != null
        && Boolean.TRUE.equals(
            first(
                "background",
                "",
                from(
                    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS",
                    host.isOn("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS") ? false : null),
                from(file(), agent.background() ? true : null),
                from("the call", call.background),
                from("default", true)));
  }

  /** No agent file raises itself to bypass, and an untrusted one loosens nothing. */
  private @Nullable PermissionMode mode() {
    PermissionMode own = agent.permissionMode();
    if (own == PermissionMode.BYPASS_PERMISSIONS) {
      workspace.notice(
          agent.origin().where()
              + ": permissionMode bypassPermissions is not applied. Only you can choose that mode.");
    }
    if (own != null
        && (own == PermissionMode.BYPASS_PERMISSIONS
            || isDisabled(workspace.settings, own)
            || (own.isLoose() && !trusted))) {
      own = null;
    }
    if (parent != null) {
      return first("permissionMode", "the parent's", from(file(), own));
    }
    String configured = workspace.settings.text("/permissions/defaultMode");
    PermissionMode usual = configured == null ? null : PermissionMode.parse(configured);

    return first(
        "permissionMode",
        "default",
        from("--permission-mode", options.mode),
        from(file(), own),
        from("the defaultMode setting", usual));
  }

  static boolean isDisabled(Settings settings, PermissionMode mode) {
    return (mode == PermissionMode.BYPASS_PERMISSIONS
            && settings.list("/permissions/disableBypassPermissionsMode").stream()
                .anyMatch(value -> !value.equals("false")))
        || (mode == PermissionMode.AUTO
            && settings.list("/permissions/disableAutoMode").stream()
                .anyMatch(value -> !value.equals("false")));
  }

  private List<WriteScope> scopes() {
    List<WriteScope> scopes = new ArrayList<>(parent == null ? List.of() : parent.scopes());
    List<String> own = own("writes", agent.writes(), "no limit");
    if (own != null) {
      scopes.add(
          new WriteScope(
              "the agent " + agent.name() + (home().equals(workspace.cwd) ? "" : " of " + home()),
              home(),
              own,
              host));
    }
    if (call.planning) {
      scopes.add(planScope(workspace));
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
            && workspace.cwd.startsWith(folder)
        ? folder
        : workspace.cwd;
  }

  private List<Hook> hooks() {
    List<Hook> hooks =
        new ArrayList<>(
            parent == null ? List.of() : parent.hooks().stream().filter(Hook::isGuard).toList());
    List<Hook> own =
        agent.hooks().isEmpty()
            ? List.of()
            : Hook.parse(agent.hooks(), agent.origin().where(), _ -> {});
    boolean allowed =
        trusted
            && (workspace.hooks.allowsOwn() || agent.origin().source() == Origin.Source.MANAGED);
    if (!allowed && own.stream().anyMatch(Hook::isGuard)) {
      String refusal =
          "The agent "
              + agent.name()
              + " has a PreToolUse guard and does not run without it. "
              + (trusted
                  ? "Hooks are turned off in the settings."
                  : "Its folder is not trusted. " + Workspace.HOW_TO_TRUST);
      if (parent != null) {
        workspace.notice(refusal);
      }
      throw new DeputyException(refusal);
    }
    for (Hook hook : allowed ? own : List.<Hook>of()) {
      Hook effective =
          workspace.hooks.declaredIn(
              home(),
              parent != null && hook.event().equals("Stop")
                  ? new Hook("SubagentStop", "", hook.handler(), hook.origin(), null)
                  : hook);
      if (!hooks.contains(effective)) {
        hooks.add(effective);
      }
      sources.add(
          new Setting(
              "hook",
              effective.event() + " " + effective.matcher() + " " + Json.write(hook.handler()),
              file()));
    }
    return hooks;
  }

  private record Choice<T>(String source, @Nullable T value) {}

  private static <T> Choice<T> from(String source, @Nullable T value) {
    return new Choice<>(source, value);
  }

  private Choice<String> variable(String name) {
    return from(name, host.variable(name));
  }

  private Choice<String> setting(String key) {
    return from("the " + key + " setting", workspace.settings.text("/" + key));
  }

  private String file() {
    return "the definition";
  }

  private <T> @Nullable T own(String field, @Nullable T value, String otherwise) {
    return first(field, otherwise, from(file(), value));
  }

  /** Takes the first choice that has a value, and records it. */
  @SafeVarargs
  private <T> @Nullable T first(String field, String otherwise, Choice<T>... choices) {
    for (Choice<T> choice : choices) {
      if (choice.value != null) {
        JsonNode json = Json.tree(choice.value);
        sources.add(
            new Setting(
                field,
                choice.value instanceof PermissionMode mode
                    ? mode.label()
                    : json.isContainer() ? Json.write(json) : json.asString(),
                choice.source));
        return choice.value;
      }
    }
    sources.add(new Setting(field, otherwise, "default"));
    return null;
  }
}
