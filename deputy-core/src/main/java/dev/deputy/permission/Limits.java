package dev.deputy.permission;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.process.ReadOnly;
import dev.deputy.process.Sandbox;
import dev.deputy.process.Script;
import dev.deputy.tool.Effect;
import dev.deputy.util.Walk;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What one agent can never do, whatever its mode and whoever approves.
 *
 * @param scopes its own write scope and those of its ancestors
 * @param memory its memory folder, which it may always use
 * @param memoryOnly the tools that it has only for its memory
 * @param otherSessions null if it may read them
 * @param trusted whether the user trusts the project
 */
public record Limits(
    Rules rules,
    WorkingFolder workingFolder,
    ToolList tools,
    List<WriteScope> scopes,
    @Nullable Path memory,
    Set<String> memoryOnly,
    @Nullable OtherSessions otherSessions,
    boolean trusted) {
  /**
   * Why the call may not run, or null.
   *
   * @param sandboxed is asked only if it matters whether a sandbox will confine the command
   */
  public @Nullable String refusal(Action action, BooleanSupplier sandboxed) {
    boolean hidden =
        action.script() != null && hidesPaths() && onlyReads(action) && sandboxed.getAsBoolean();
    String denial = denial(hidden ? action.withPathsHidden() : action);
    if (denial != null) {
      return denial;
    }
    if (isMemory(action)) {
      return null;
    }
    if (memoryOnly.contains(action.tool())) {
      return "You have " + action.tool() + " only for your memory folder, " + memory + ".";
    }
    if (!tools.covers(action)) {
      return "You have "
          + action.tool()
          + " only for: "
          + tools.scopes(action.tool()).stream().map(Rule::text).collect(joining(", "))
          + ".";
    }
    if (action.script() != null) {
      String refusal = commandRefusal(action, action.script(), sandboxed);
      return refusal != null || hidden ? refusal : exposure(action, sandboxed);
    }
    return action.needs().getFirst() instanceof RequiredAccess.Touch touch && touch.writes()
        ? writeRefusal(touch.real())
        : null;
  }

  /** Which deny rule forbids the call, in words, or null. */
  public @Nullable String denial(Action action) {
    Path tokens = credentials();
    if (tokens != null
        && (action.trees().stream().anyMatch(tokens::startsWith)
            || action.needs().stream()
                .anyMatch(
                    need ->
                        need instanceof RequiredAccess.Touch touch
                            && touch.real().startsWith(tokens)))) {
      return "That would reach the user's stored tokens. Name a narrower path.";
    }
    if (otherSessions != null
        && (action.trees().stream().anyMatch(otherSessions::lieBelow)
            || action.needs().stream()
                .anyMatch(
                    need ->
                        need instanceof RequiredAccess.Touch touch
                            && otherSessions.contain(touch.real())))) {
      return "That would reach the files of other sessions. Name a narrower path.";
    }
    Rule denied = Rules.catching(rules.deny(), action);
    return denied == null ? null : "The rule " + denied + " denies this.";
  }

  /** The folder of the user's stored tokens, if there is one. */
  @Nullable Path credentials() {
    Path folder = workingFolder.host().credentialsFolder();
    return folder != null && folder.toFile().exists() ? Disk.real(folder) : null;
  }

  /** The same, for a tool's use on an agent or a skill. */
  public @Nullable String denial(String tool, String subject) {
    return denial(Action.of(tool, Json.object(), new Effect.Harmless(subject), workingFolder));
  }

  private @Nullable String commandRefusal(Action action, Script script, BooleanSupplier sandboxed) {
    boolean obscure =
        action.isUnparsed()
            || script.commands().stream()
                .anyMatch(
                    command ->
                        !command.hidden()
                            && (command.words().getFirst().value() == null
                                || (command.words().getFirst().glob()
                                    && !command.program().equals("["))));
    if (obscure && rules.deny().stream().anyMatch(rule -> rule.names(action.tool()))) {
      return "This command cannot be checked against the deny rules. Write it more plainly.";
    }
    for (RequiredAccess need : action.needs()) {
      if (need instanceof RequiredAccess.Touch touch
          && touch.writes()
          && !(touch.real().startsWith("/tmp")
              && !touch.real().startsWith(workingFolder.inCheckout(workingFolder.cwd()))
              && sandboxed.getAsBoolean())) {
        String refusal = writeRefusal(touch.real());
        if (refusal != null && action.redirected().contains(touch.real())) {
          return refusal;
        }
      }
    }
    if (!action.isReadOnly() && !scopes.isEmpty() && !sandboxed.getAsBoolean()) {
      return scopes.getLast().describe()
          + ", and with no sandbox only provably read-only commands can run. "
          + Sandbox.HOW_TO_GET
          + ".";
    }
    if (!action.isReadOnly() && namesCheckout(action) && !sandboxed.getAsBoolean()) {
      return "This command names the main checkout. Work only in " + workingFolder.cwd() + ".";
    }
    return null;
  }

  /** How a command that no sandbox holds to reading could print a denied file, or null. */
  private @Nullable String exposure(Action action, BooleanSupplier sandboxed) {
    if (new GitQueries(action, rules.deny(), workingFolder).mayExpose()) {
      return "This git command could print a file that a rule denies. Use plain git diff, log, show, blame or grep on commits, with literal arguments.";
    }
    Path exposed =
        action.trees().isEmpty()
                || (isConfined() && sandboxed.getAsBoolean())
                || action
                    .commands()
                    .noneMatch(
                        command ->
                            command.program().matches("rm|mv|cp")
                                || (ReadOnly.readsTrees(command)
                                    && !command.program().equals("git")))
            ? null
            : firstIn(action, rules.deny());
    return exposed == null
        ? null
        : "This command would reach "
            + Disk.shown(workingFolder.cwd(), exposed)
            + ", which a rule denies. Name narrower paths, or use Grep.";
  }

  /** The first file in the folders that a command reaches which one of these rules names. */
  @Nullable Path firstIn(Action action, List<Rule> restrictions) {
    boolean writes =
        !action.isReadOnly()
            && action.needs().stream()
                .anyMatch(
                    need ->
                        need instanceof RequiredAccess.Run run
                            && run.command().program().matches("rm|mv"));
    if (restrictions.stream().noneMatch(rule -> !rule.isBare() && rule.speaksFor(writes))) {
      return null;
    }
    try {
      for (Path tree : action.trees()) {
        List<Walk.Found> denied =
            Walk.files(
                tree,
                Integer.MAX_VALUE,
                false,
                file ->
                    Rules.blocking(
                            restrictions,
                            List.of(Path.of(file), workingFolder.inCheckout(Path.of(file))),
                            writes)
                        != null);
        if (!denied.isEmpty()) {
          return denied.getFirst().path();
        }
      }
      return null;
    } catch (InterruptedIOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean namesCheckout(Action action) {
    WorkingFolder.Isolation worktree = workingFolder.worktree();
    if (worktree == null) {
      return false;
    }
    String command = Json.text(action.input(), "command").replace(worktree.root().toString(), "");
    return command.contains(worktree.checkout().toString())
        || command.matches(
            "(?s).*(GIT_DIR|GIT_WORK_TREE|--git-dir|--work-tree|--git-common-dir|\\.\\./\\.\\./).*")
        || action.needs().stream()
            .anyMatch(
                need ->
                    need instanceof RequiredAccess.Touch touch && worktree.forbids(touch.real()));
  }

  private @Nullable String writeRefusal(Path real) {
    if (workingFolder.worktree() != null
        && (workingFolder.worktree().forbids(real)
            || real.equals(workingFolder.worktree().root().resolve(".git")))) {
      return real
          + " belongs to the main checkout. Change only your own copy, in "
          + workingFolder.cwd()
          + ".";
    }
    return scopes.stream()
        .filter(scope -> !scope.allows(workingFolder.inCheckout(real)))
        .findFirst()
        .map(scope -> "You may not change " + real + ": " + scope.describe() + ".")
        .orElse(null);
  }

  boolean isMemory(Action action) {
    return action.script() == null
        && action.needs().getFirst() instanceof RequiredAccess.Touch touch
        && isMemory(touch.real());
  }

  private boolean isMemory(Path real) {
    return memory != null && real.startsWith(memory);
  }

  /** Whether a command is meant to read, or is all that this agent may do. */
  public boolean onlyReads(Action action) {
    return action.meansToRead() || changesNothing();
  }

  public boolean changesNothing() {
    return scopes.stream().anyMatch(scope -> scope.patterns().isEmpty());
  }

  /** Whether all outside its working folders may be somebody else's. */
  boolean isKeptApart() {
    return otherSessions != null && otherSessions.ownWorkingFolder();
  }

  /** Whether there are paths that it must not read. */
  public boolean hidesPaths() {
    return otherSessions != null
        || rules.deny().stream().anyMatch(rule -> !rule.isBare() && rule.speaksFor(false));
  }

  /** Whether this agent's commands must run in a sandbox, where there is one. */
  public boolean isConfined() {
    return !scopes.isEmpty() || workingFolder.worktree() != null;
  }

  boolean isDenied(Path real, boolean writes) {
    return Rules.blocking(rules.deny(), List.of(real, workingFolder.inCheckout(real)), writes)
        != null;
  }

  public boolean mayRead(Path real) {
    Path parent = real.getParent();
    if ((otherSessions != null && otherSessions.contain(real))
        || (parent != null && parent.endsWith("credentials") && parent.equals(credentials()))) {
      return false;
    }
    if (rules.deny().isEmpty() && rules.ask().isEmpty()) {
      return true;
    }
    return !isDenied(real, false)
        && Rules.blocking(rules.ask(), List.of(real, workingFolder.inCheckout(real)), false)
            == null;
  }

  public boolean mayWrite(Path real) {
    return !isDenied(real, true) && (isMemory(real) || writeRefusal(real) == null);
  }
}
