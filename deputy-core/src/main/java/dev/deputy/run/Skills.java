package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.hook.Hook;
import dev.deputy.model.Block;
import dev.deputy.model.Effort;
import dev.deputy.permission.Action;
import dev.deputy.permission.Limits;
import dev.deputy.permission.Rule;
import dev.deputy.skill.Skill;
import dev.deputy.skill.SkillFolders;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The skills that one agent has loaded, and what they bring. Each is a context section, so it
 * outlasts a compaction or a crash.
 */
final class Skills {
  private static final String SECTION = "skill ";
  private static final int MAX_TOKENS = 25_000;

  private final Agent agent;
  private final Set<Path> folders = ConcurrentHashMap.newKeySet();
  private final List<Rule> removed = new CopyOnWriteArrayList<>();

  Skills(Agent agent) {
    this.agent = agent;
  }

  /** The skill of this name, or the only one whose last part it is. */
  Optional<Skill> find(String written) {
    String name = written.strip().replaceFirst("^/", "");
    SortedMap<String, Skill> all = agent.workspace.extensions.skills.since(agent.changedAt);
    List<Skill> alike =
        all.containsKey(name)
            ? List.of(all.get(name))
            : all.values().stream()
                .filter(
                    skill -> skill.name().endsWith(":" + name) || skill.text("name").equals(name))
                .toList();
    return alike.size() == 1 ? Optional.of(alike.getFirst()) : Optional.empty();
  }

  DeputyException missing(String name, Predicate<Skill> usable) {
    String known =
        agent.workspace.extensions.skills.latest().values().stream()
            .filter(usable)
            .map(Skill::name)
            .collect(joining(", "));
    return new DeputyException(
        "There is no skill named '"
            + name
            + "'. "
            + (known.isEmpty() ? "" : "Known skills: " + Text.line(known, 2000) + ". ")
            + (name.startsWith("/")
                ? "Deputy's own commands work only in the terminal, where /help lists them."
                : ""));
  }

  /** Names and descriptions, which get shorter when there are many. */
  String listing() {
    Limits limits = agent.limits();
    List<Skill> listed =
        agent.workspace.extensions.skills.latest().values().stream()
            .filter(
                skill ->
                    skill.isForModel()
                        && limits.denial(
                                Action.of(
                                    "Skill",
                                    Json.object(),
                                    new Effect.Harmless(skill.name()),
                                    agent.workingFolder))
                            == null)
            .toList();
    return listed.isEmpty()
        ? ""
        : listed.stream()
            .map(
                skill ->
                    "- "
                        + skill.name()
                        + ": "
                        + Text.line(skill.description(), Math.max(80, 16_000 / listed.size())))
            .collect(joining("\n", "Skills that the Skill tool loads:\n", ""));
  }

  /**
   * At the start of a run: restores the guards of skills loaded earlier, and loads those that its
   * file lists.
   */
  void begin() throws IOException, InterruptedException {
    List<String> loaded =
        agent.read(
            transcript ->
                transcript.context().keySet().stream()
                    .filter(key -> key.startsWith(SECTION))
                    .map(key -> key.substring(SECTION.length()))
                    .toList());
    loaded.forEach(name -> find(name).ifPresent(this::keep));
    for (String name : agent.spec.agent().skills()) {
      String plugin =
          agent
              .workspace
              .extensions
              .owner(agent.spec.agent().origin())
              .map(owner -> owner.name() + ":")
              .orElse("");
      Optional<Skill> skill = find(plugin + name).or(() -> find(name)).filter(Skill::isForModel);
      if (name.equals(SkillFolders.MANUAL)) {
        agent.briefing.tell(name, SkillFolders.manual());
      } else if (skill.isEmpty()) {
        agent.workspace.notice(
            agent.spec.agent().origin().where()
                + ": its skill "
                + name
                + " is missing, or is for the user only.");
        agent.briefing.tell(
            "missing " + name,
            "The skill "
                + name
                + ", which you should have had, is missing. Say so in your report.");
      } else if (!loaded.contains(skill.get().name())) {
        agent.interrupter.run(
            () -> {
              load(skill.get(), "", Disk.randomId());
              return true;
            });
        // Preloading gives knowledge. Only a skill that is asked for approves calls.
        endSpan();
      }
    }
  }

  /** Puts the skill into this agent's context. */
  void load(Skill skill, String arguments, String callId) throws InterruptedException {
    String text = render(skill, arguments, callId);
    adopt(
        skill,
        "The skill "
            + skill.name()
            + " is loaded. Its files are in "
            + skill.folder()
            + ". Follow it:\n\n"
            + text);
  }

  /** Runs the skill in a clean subagent. */
  Children.Running fork(Skill skill, String arguments, String callId, Children.Delivery delivery)
      throws InterruptedException {
    var call =
        new Resolver.Call(
            skill.text("model").isEmpty() ? null : skill.text("model"),
            null,
            Json.constant(Effort.class, skill.text("effort")),
            skill.isOn("background"),
            false,
            false);
    String type = skill.text("agent").isEmpty() ? "general-purpose" : skill.text("agent");
    return agent.children.start(
        new Children.Order(
            type,
            "/" + skill.name() + " " + arguments,
            render(skill, arguments, callId),
            call,
            callId,
            delivery),
        "a" + Disk.randomId(),
        child ->
            child.skills.adopt(
                skill,
                "Your task is the skill "
                    + skill.name()
                    + ". Its files are in "
                    + skill.folder()
                    + "."));
  }

  private String render(Skill skill, String arguments, String callId) throws InterruptedException {
    if (!skill.unsupported().isEmpty()) {
      agent.workspace.notice(
          skill.origin().where()
              + ": not supported, so ignored: "
              + String.join(", ", skill.unsupported()));
    }
    List<Rule> grants = grants(skill);
    agent.grants.addAll(grants);
    try {
      String text =
          skill.render(arguments, variables(skill), command -> run(skill, command, callId));
      String shown = Text.firstTokens(text, MAX_TOKENS);
      return shown.length() < text.length()
          ? shown + "\n[Cut. Read the rest in " + skill.origin().where() + "]"
          : text;
    } catch (IOException e) {
      throw new DeputyException(
          "The skill " + skill.name() + " did not load: " + DeputyException.describe(e), e);
    } finally {
      agent.grants.removeAll(grants);
    }
  }

  /**
   * An inline command passes the gates like any other, under the id of the call that loads its
   * skill.
   */
  private String run(Skill skill, String command, String callId)
      throws IOException, InterruptedException {
    if (agent.workspace.settings.isOn("/disableSkillShellExecution")) {
      return "[not run: commands in skills are turned off]";
    }
    if (!agent.workspace.trusts(skill.origin())) {
      throw new IOException(
          "it runs commands, and its folder is not trusted. " + Workspace.HOW_TO_TRUST);
    }
    ToolResult result =
        new Gates(agent, new CallContext(agent, callId), false)
            .pass(new Block.Call(callId, "Bash", Json.object("command", command)));
    if (result.error()) {
      throw new IOException("`" + Text.line(command, 120) + "` failed. " + result.text());
    }
    return result.text();
  }

  private void adopt(Skill skill, String section) {
    keep(skill);
    agent.grants.addAll(grants(skill));
    skill
        .list("disallowed-tools")
        .forEach(
            rule ->
                removed.add(
                    new Rule(rule, "the skill " + skill.name(), agent.workspace.anchors(), true)));
    agent.briefing.tell(SECTION + skill.name(), section);
  }

  /** What a skill brings for the rest of the agent's life. */
  private void keep(Skill skill) {
    List<Hook> hooks =
        agent.workspace.hooks.parse(skill.header().get("hooks"), skill.origin().where());
    boolean trusted = agent.workspace.trusts(skill.origin());
    if (trusted && agent.workspace.hooks.allowsOwn()) {
      hooks.stream()
          .map(hook -> hook.withVariables(variables(skill)))
          .filter(hook -> !agent.hooks.added.contains(hook))
          .forEach(agent.hooks.added::add);
    } else if (hooks.stream().anyMatch(Hook::isGuard)) {
      throw new DeputyException(
          "The skill "
              + skill.name()
              + " has a PreToolUse guard and does not load without it. "
              + (trusted ? "Hooks are turned off in the settings." : Workspace.HOW_TO_TRUST));
    }
    if (trusted) {
      folders.add(skill.folder());
    } else if (skill.isActive()) {
      agent.workspace.notice(
          skill.origin().where()
              + ": the folder is not trusted, so allowed-tools and hooks are not applied. "
              + Workspace.HOW_TO_TRUST);
    }
  }

  private List<Rule> grants(Skill skill) {
    return agent.workspace.trusts(skill.origin())
        ? agent.tree.rules.grants(
            skill.list("allowed-tools").stream()
                .map(rule -> skill.fill(rule, "", variables(skill)))
                .toList(),
            skill.origin().where())
        : List.of();
  }

  private Map<String, String> variables(Skill skill) {
    Map<String, String> variables =
        new HashMap<>(
            Map.of(
                "CLAUDE_SKILL_DIR",
                skill.folder().toString(),
                "CLAUDE_PROJECT_DIR",
                agent.workspace.cwd.toString(),
                "CLAUDE_SESSION_ID",
                agent.tree.folder.id(),
                "CLAUDE_EFFORT",
                Json.name(requireNonNullElse(agent.spec.effort(), Effort.HIGH))));
    agent
        .workspace
        .extensions
        .owner(skill.origin())
        .ifPresent(plugin -> variables.putAll(plugin.variables()));
    return variables;
  }

  /** Which skill's {@code disallowed-tools} forbids the call, in words, or null. */
  @Nullable String refusal(Action action) {
    return removed.stream()
        .filter(action::isCaughtBy)
        .findFirst()
        .map(rule -> "The rule " + rule + " denies this.")
        .orElse(null);
  }

  /** The folders of its skills, which it may read unasked. */
  Set<Path> folders() {
    return folders;
  }

  /** What skills allow and disallow lasts for one run. */
  void endSpan() {
    agent.grants.clear();
    removed.clear();
  }

  /** Acts on a prompt of the form {@code /name arguments}. Any other is left alone. */
  void invoke(String prompt) throws InterruptedException {
    String[] parts = prompt.split("\\s+", 2);
    if (!agent.workspace.options.skills
        || !prompt.startsWith("/")
        || !parts[0].matches("/[\\p{L}\\p{N}_:.-]+")) {
      return;
    }
    Optional<Skill> skill = find(parts[0]).filter(Skill::isForUser);
    String arguments = parts.length > 1 ? parts[1] : "";
    if (skill.isEmpty()) {
      if (!Files.exists(Path.of(parts[0]))) {
        throw missing(parts[0], Skill::isForUser);
      }
      return;
    }
    agent.toolbox.open();
    if (skill.get().forks()) {
      fork(skill.get(), arguments, Disk.randomId(), Children.Delivery.MAIL);
      agent.note(
          "skill",
          "A subagent is running "
              + parts[0]
              + " for the user. Do not do its work. End your turn, and pass on its report when that arrives.");
    } else {
      load(skill.get(), arguments, Disk.randomId());
    }
  }
}
