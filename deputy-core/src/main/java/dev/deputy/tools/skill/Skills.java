package dev.deputy.tools.skill;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.definition.Origin;
import dev.deputy.hook.Hook;
import dev.deputy.model.Effort;
import dev.deputy.permission.Rule;
import dev.deputy.plugin.Plugin;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Events;
import dev.deputy.ports.SkillEffects;
import dev.deputy.ports.SpawnRequest;
import dev.deputy.ports.Subagents;
import dev.deputy.project.Project;
import dev.deputy.resolve.Overrides;
import dev.deputy.settings.Trust;
import dev.deputy.skill.Skill;
import dev.deputy.skill.SkillFolders;
import dev.deputy.tools.delegation.Mentions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Predicate;

/**
 * The skills that one agent has loaded, and what they bring. Each is a context section, so it
 * outlasts a compaction or a crash.
 */
public final class Skills {
  private static final String SECTION = "skill ";

  private final Project project;
  private final AgentScope scope;
  private final AgentLog log;
  private final Events events;

  private final Subagents subagents;
  private final SkillText text;

  public Skills(
      Project project,
      AgentScope scope,
      AgentLog log,
      Events events,
      Calls calls,
      Subagents subagents,
      Mentions mentions) {
    this.project = project;
    this.scope = scope;
    this.log = log;
    this.events = events;

    this.subagents = subagents;
    this.text = new SkillText(project, scope, calls, mentions);
  }

  /** The skill of this name, or the only one whose last part it is. */
  public Optional<Skill> find(String written) {
    String name = written.strip().replaceFirst("^/", "");
    SortedMap<String, Skill> all = project.extensions.skills.since(scope.changedAt());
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
        project.extensions.skills.latest().values().stream()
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
  public String listing() {
    List<Skill> listed = offered(skill -> skill.paths().isEmpty());
    int room = Math.max(80, 16_000 / Math.max(1, listed.size()));
    return listed.isEmpty()
        ? ""
        : listed.stream()
            .map(skill -> "- " + skill.name() + ": " + Text.line(skill.description(), room))
            .collect(
                joining(
                    "\n",
                    "Skills that the Skill tool loads"
                        + (listed.stream().anyMatch(skill -> skill.description().length() > room)
                            ? ". With args \"?\", it gives a whole description instead"
                            : "")
                        + ":\n",
                    ""));
  }

  /** Makes known the skills whose {@code paths} take in this file. */
  public void offerFor(Path file) {
    for (Skill skill : offered(each -> !each.paths().isEmpty())) {
      Path base =
          skill.origin().source() == Origin.Source.PROJECT
                  && project.cwd.startsWith(
                      requireNonNullElse(skill.origin().folder(), project.cwd))
              ? requireNonNullElse(skill.origin().folder(), project.cwd)
              : scope.sessionCwd();
      if (skill.paths().stream().anyMatch(glob -> glob.matches(Disk.shown(base, file)))) {
        log.tell(
            "offer " + skill.name(),
            "The Skill tool also loads " + skill.name() + ": " + skill.description());
      }
    }
  }

  private List<Skill> offered(Predicate<Skill> among) {
    return project.extensions.skills.latest().values().stream()
        .filter(among)
        .filter(skill -> skill.isForModel() && scope.limits().denial("Skill", skill.name()) == null)
        .toList();
  }

  /**
   * At the start of a run: restores the guards of skills loaded earlier, and loads those that its
   * file lists.
   */
  public void beginRun() throws InterruptedException {
    List<String> loaded =
        log.read(
            transcript ->
                transcript.context().keySet().stream()
                    .filter(key -> key.startsWith(SECTION))
                    .map(key -> key.substring(SECTION.length()))
                    .toList());
    loaded.forEach(name -> find(name).ifPresent(this::keep));
    for (String name : scope.spec().agent().skills()) {
      String plugin =
          project
              .extensions
              .owner(scope.spec().agent().origin())
              .map(owner -> owner.name() + ":")
              .orElse("");
      Optional<Skill> skill = find(plugin + name).or(() -> find(name)).filter(Skill::isForModel);
      if (name.equals(SkillFolders.MANUAL)) {
        log.tell(name, SkillFolders.manual());
      } else if (skill.isEmpty()) {
        events.noticeOnce(
            scope.spec().agent().origin().where()
                + ": its skill "
                + name
                + " is missing, or is for the user only.");
        log.tell(
            "missing " + name,
            "The skill "
                + name
                + ", which you should have had, is missing. Say so in your report.");
      } else if (!loaded.contains(skill.get().name())) {
        // Preloading gives knowledge. Only a skill that is asked for approves calls.
        keep(skill.get());
        log.tell(SECTION + skill.get().name(), instructions(skill.get(), "", Disk.randomId()));
      }
    }
  }

  /** Puts the skill into this agent's context. */
  void load(Skill skill, String arguments, String callId) throws InterruptedException {
    String instructions = instructions(skill, arguments, callId);
    SkillEffects effects = scope.skillEffects();
    if (!skill.text("model").isEmpty()) {
      effects.model = project.modelNames.resolve(skill.text("model"), scope.spec().model());
    }
    Effort effort = Json.constant(Effort.class, skill.text("effort"));
    if (effort != null) {
      effects.effort = effort;
    }
    adopt(skill, instructions);
  }

  private String instructions(Skill skill, String arguments, String callId)
      throws InterruptedException {
    return "The skill "
        + skill.name()
        + " is loaded. Its files are in "
        + skill.folder()
        + ". Follow it:\n\n"
        + text.render(skill, arguments, callId);
  }

  /** Runs the skill in a clean subagent. */
  Subagents.Child fork(
      Skill skill, String arguments, String callId, SpawnRequest.Reporting reporting)
      throws InterruptedException {
    return subagents.start(
        new SpawnRequest(
            skill.text("agent").isEmpty() ? "general-purpose" : skill.text("agent"),
            "/" + skill.name() + " " + arguments,
            text.render(skill, arguments, callId),
            Overrides.asked(
                skill.text("model").isEmpty() ? null : skill.text("model"),
                Json.constant(Effort.class, skill.text("effort")),
                skill.isOn("background"),
                false),
            callId,
            reporting,
            skill));
  }

  /** For the subagent that a forked skill runs in. */
  public void adoptAsTask(Skill skill) {
    adopt(
        skill,
        "Your task is the skill " + skill.name() + ". Its files are in " + skill.folder() + ".");
  }

  private void adopt(Skill skill, String section) {
    keep(skill);
    scope.skillEffects().grants.addAll(text.grants(skill));
    skill
        .list("disallowed-tools")
        .forEach(
            rule ->
                scope
                    .skillEffects()
                    .denials
                    .add(
                        new Rule(
                            rule, "the skill " + skill.name(), scope.rules().anchors(), true)));
    log.tell(SECTION + skill.name(), section);
  }

  /** What a skill brings for the rest of the agent's life. */
  private void keep(Skill skill) {
    List<Hook> hooks = project.hooks.parse(skill.header().get("hooks"), skill.origin().where());
    boolean trusted = project.trusts(skill.origin());
    if (trusted && project.hooks.allowsOwn()) {
      hooks.stream()
          .map(hook -> hook.withVariables(text.variables(skill)))
          .forEach(scope.skillEffects().hooks::add);
    } else if (hooks.stream().anyMatch(Hook::isGuard)) {
      throw new DeputyException(
          "The skill "
              + skill.name()
              + " has a PreToolUse guard and does not load without it. "
              + (trusted ? "Hooks are turned off in the settings." : Trust.HOW_TO_GIVE));
    }
    if (trusted) {
      scope.skillEffects().folders.add(skill.folder());
      project
          .extensions
          .owner(skill.origin())
          .map(Plugin::root)
          .ifPresent(scope.skillEffects().folders::add);
    } else if (skill.isActive()) {
      events.noticeOnce(
          skill.origin().where()
              + ": the folder is not trusted, so allowed-tools and hooks are not applied. "
              + Trust.HOW_TO_GIVE);
    }
  }

  /**
   * The skill that a prompt of the form {@code /name arguments} names. A lone word that names none
   * throws.
   */
  public Optional<Skill> invokedBy(String prompt) {
    String word = prompt.split("\\s+", 2)[0];
    if (project.limits().withoutSkills()
        || !word.startsWith("/")
        || !word.matches("/[\\p{L}\\p{N}_:.-]+")) {
      return Optional.empty();
    }
    Optional<Skill> skill = find(word).filter(Skill::isForUser);
    if (skill.isEmpty() && !Files.exists(Path.of(word))) {
      // With more words, it may be a route such as /login.
      if (word.equals(prompt)) {
        throw missing(word, Skill::isForUser);
      }
      events.notice("No skill or command is named " + word + ", so the model gets this as text.");
    }
    return skill;
  }

  public void invoke(Skill skill, String prompt) throws InterruptedException {
    String[] parts = prompt.split("\\s+", 2);
    String arguments = parts.length > 1 ? parts[1] : "";
    if (skill.forks()) {
      fork(skill, arguments, Disk.randomId(), SpawnRequest.Reporting.MAIL);
      log.note(
          "skill",
          "A subagent is running "
              + parts[0]
              + " for the user. Do not do its work. End your turn, and pass on its report when that arrives.");
    } else {
      load(skill, arguments, Disk.randomId());
    }
  }
}
