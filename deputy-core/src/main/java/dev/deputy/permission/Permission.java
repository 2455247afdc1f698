package dev.deputy.permission;

import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.process.GitConfig;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides whether a call runs unasked.
 *
 * @param folders the working folders
 * @param readable further folders that may be read: saved output, skills
 * @param grants allow rules of this agent alone
 */
public record Permission(
    Limits limits,
    PermissionMode mode,
    List<Path> folders,
    List<Path> readable,
    List<Rule> grants) {
  /**
   * Somebody must approve the call.
   *
   * @param personOnly whether auto mode's judge may not
   */
  public record Ask(String reason, boolean personOnly) {}

  /** Allow rules so wide that they would leave auto mode's judge nothing to see. */
  private static final String BROAD =
      "Bash(\\((\\*|(python3?|node|ruby|perl|sh|bash|zsh|npx|npm run|env|sudo|eval|xargs)[ :]?\\*)\\))?";

  /**
   * Empty if it runs unasked. With {@code vouchedFor}, a hook or the sandbox stands in for an allow
   * rule.
   */
  public Optional<Ask> judge(Action action, boolean vouchedFor) {
    return judge(action, vouchedFor, true);
  }

  /**
   * Whether a rule, the mode or a hook lets a command run, so that it needs no proof that it only
   * reads.
   */
  public boolean allowsOutright(Action action, boolean byHook) {
    return judge(action, byHook, false).isEmpty();
  }

  /**
   * Whether a command can run unasked in a sandbox that lets it only read, and still do what it is
   * meant to.
   */
  public boolean clearsForReading(Action action) {
    return limits.onlyReads(action)
        && mayUseGit(action)
        && judge(action.withPathsHidden(), true).isEmpty()
        && readsOnlyWhatItMay(action);
  }

  /**
   * The same for the sandbox that the settings ask for, in which the working folders are writable.
   */
  public boolean clearsForWork(Action action) {
    return judge(action, true).isEmpty() && (!limits.isKeptApart() || readsOnlyWhatItMay(action));
  }

  private boolean readsOnlyWhatItMay(Action action) {
    return action.needs().stream()
        .allMatch(
            need ->
                !(need instanceof RequiredAccess.Touch touch)
                    || touch.writes()
                    || isUnasked(touch)
                    || touch.real().equals(Path.of("/tmp"))
                    || allowRules().stream()
                        .anyMatch(rule -> rule.matches(action.tool(), action.input(), need)));
  }

  /** What runs unasked, for an agent whose call did not. */
  public String alternatives() {
    List<String> rules = allowRules().stream().map(Rule::text).distinct().toList();
    return "Without approval you can read, search and run read-only commands in the working folders"
        + (acceptsEdits() ? ", and edit files there" : "")
        + (rules.isEmpty() ? "" : ", and use " + Text.line(String.join(", ", rules), 600))
        + ". If that cannot do it, report what needs approval.";
  }

  private boolean mayUseGit(Action action) {
    return limits.trusted()
        || action.commands().noneMatch(command -> command.program().equals("git"))
        || action.folders().stream().allMatch(GitConfig::isInert);
  }

  private List<Rule> allowRules() {
    return Stream.concat(limits.rules().allow().stream(), grants.stream())
        .filter(rule -> mode != PermissionMode.AUTO || !rule.text().matches(BROAD))
        .toList();
  }

  private boolean acceptsEdits() {
    return mode == PermissionMode.ACCEPT_EDITS || mode == PermissionMode.AUTO;
  }

  private Optional<Ask> judge(Action action, boolean vouchedFor, boolean readsUnasked) {
    Rule asks = Rules.catching(limits.rules().ask(), action);
    if (asks != null) {
      return Optional.of(new Ask("the rule " + asks + " asks first", true));
    }
    Path guarded = limits.firstIn(action, limits.rules().ask());
    if (guarded != null) {
      return Optional.of(new Ask("it reaches " + guarded + ", which a rule asks about", true));
    }
    if (!action.trees().isEmpty()
        && new GitQueries(action, limits.rules().ask(), limits.workingFolder()).applies()) {
      return Optional.of(new Ask("git may hold a file that a rule asks about", true));
    }
    if (action.effect() instanceof Effect.Asks) {
      return Optional.of(new Ask("it is a question for the user", true));
    }
    if (action.script() != null && Protected.removesCritical(action, limits.workingFolder())) {
      return Optional.of(new Ask("it removes a critical folder", false));
    }
    if (action.isUnparsed()
        && limits.rules().ask().stream().anyMatch(rule -> rule.names(action.tool()))) {
      return Optional.of(new Ask("it cannot be checked against the ask rules", true));
    }
    if (mode == PermissionMode.BYPASS_PERMISSIONS || limits.isMemory(action)) {
      return Optional.empty();
    }
    for (RequiredAccess need : action.needs()) {
      if (need instanceof RequiredAccess.Touch touch
          && touch.writes()
          && touch.spellings().stream()
              .anyMatch(path -> Protected.is(path, limits.workingFolder()))) {
        return Optional.of(new Ask(touch.real() + " is a protected path", false));
      }
    }
    if (vouchedFor) {
      return Optional.empty();
    }
    if (action.isUnparsed()) {
      return Optional.of(new Ask("the command cannot be parsed; write it more plainly", false));
    }
    List<Rule> allow = allowRules();
    // The files that a command names are its own affair once a rule allows that command.
    boolean commandAllowed = false;
    for (RequiredAccess need : action.needs()) {
      boolean byRule =
          allow.stream().anyMatch(rule -> rule.matches(action.tool(), action.input(), need));
      if (need instanceof RequiredAccess.Run run) {
        commandAllowed = byRule || run.command().hidden();
        if (!commandAllowed && run.readOnly() && !readsUnasked) {
          return Optional.of(new Ask(describe(need), false));
        }
        if (!commandAllowed && run.command().program().equals("git") && !mayUseGit(action)) {
          return Optional.of(
              new Ask(
                  "this folder is not trusted, and its git configuration could run programs",
                  false));
        }
      }
      boolean operand =
          commandAllowed
              && need instanceof RequiredAccess.Touch touch
              && !action.redirected().contains(touch.real());
      if (!byRule && !operand && !isUnasked(need)) {
        return Optional.of(new Ask(describe(need), false));
      }
    }
    return Optional.empty();
  }

  private boolean isUnasked(RequiredAccess need) {
    return switch (need) {
      case RequiredAccess.Use use -> use.harmless();
      case RequiredAccess.Touch touch ->
          touch.writes()
              ? acceptsEdits() && isInside(touch, folders)
              : isInside(touch, folders) || isInside(touch, readable);
      case RequiredAccess.Run run ->
          run.readOnly()
              || run.command().hidden()
              || (run.editsFiles() && mode == PermissionMode.ACCEPT_EDITS);
      case RequiredAccess.Unknown unused -> false;
    };
  }

  private static boolean isInside(RequiredAccess.Touch touch, List<Path> roots) {
    return roots.stream().anyMatch(touch.real()::startsWith);
  }

  private String describe(RequiredAccess need) {
    return switch (need) {
      case RequiredAccess.Use unused -> "no rule allows it";
      case RequiredAccess.Touch touch ->
          isInside(touch, folders)
              ? "it changes " + Disk.shown(limits.workingFolder().cwd(), touch.real())
              : touch.real() + " is outside the working folders";
      case RequiredAccess.Run run ->
          "no rule allows `" + Text.line(run.command().source(), 80) + "`";
      case RequiredAccess.Unknown unused -> "no rule can vouch for the shell features that it uses";
    };
  }
}
