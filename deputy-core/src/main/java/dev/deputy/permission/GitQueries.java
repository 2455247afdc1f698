package dev.deputy.permission;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.process.Git;
import dev.deputy.process.ReadOnly;
import dev.deputy.process.ReadingIntent;
import dev.deputy.process.Script;
import dev.deputy.util.Quoting;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps git from printing what it has stored of the paths that rules hide. Commands that it
 * recognises run with those paths excluded.
 */
public final class GitQueries {
  private static final Set<String> TAKE_EXCLUSIONS =
      Set.of("diff", "show", "grep", "status", "log");
  private static final Set<String> PRINT_NO_FILE =
      Set.of(
          "branch",
          "tag",
          "remote",
          "config",
          "ls-files",
          "ls-tree",
          "rev-parse",
          "rev-list",
          "describe",
          "merge-base",
          "for-each-ref",
          "show-ref",
          "name-rev",
          "check-ignore",
          "count-objects",
          "worktree",
          "add",
          "version",
          "--version");
  private static final Set<String> LIKE_LOG = Set.of("log", "reflog", "stash", "shortlog");

  /** Options of log and its likes that look at no file's content. */
  private static final String PLAIN_LOG_OPTION =
      "--|-n?\\d*|-[ise]+n?|--(oneline|pretty|format|graph|decorate|all|branches|tags|since|after|until|before|author|committer|grep|date|max-count"
          + "|skip|reverse|no-merges|merges|first-parent|abbrev-commit|stat|numstat|shortstat|name-only|name-status|follow|color|no-color|topo-order|date-order|left-right|no-patch|summary|numbered)(=.*)?";

  /** Options that reach past a pathspec; git takes any unambiguous start of a long one. */
  private static final String IGNORES_EXCLUSIONS =
      "-[a-zA-Z]*L.*|--(full-d|fo(l|$)|no-ind|remerge|diff-merges|submodule|recurse|stdin|untr(acked)?$|patch-with|pathspec-).*";

  private final Action action;
  private final WorkingFolder workingFolder;
  private final List<Rule> rules;
  private final Path root;
  private final List<String> exclusions;
  private final List<Script.Command> commands;

  GitQueries(Action action, List<Rule> rules, WorkingFolder workingFolder) {
    this.action = action;
    this.workingFolder = workingFolder;
    this.rules = rules;
    this.commands =
        action.commands().filter(command -> command.program().matches("(.*/)?git")).toList();
    Path repository = commands.isEmpty() ? null : Disk.repositoryRoot(action.folders().getLast());
    this.root = requireNonNullElse(repository, workingFolder.cwd());
    this.exclusions =
        repository == null ? List.of() : exclusions(rules, workingFolder.inCheckout(repository));
  }

  /** Pathspecs that leave out at least what these rules hide in a repository. */
  static List<String> exclusions(List<Rule> rules, Path root) {
    return rules.stream()
        .filter(rule -> rule.speaksFor(false) && !rule.isHole())
        .flatMap(rule -> rule.forms().stream())
        .flatMap(form -> form.globBelow(root).stream())
        .distinct()
        .flatMap(glob -> Stream.of(glob, glob + "/**"))
        .map(glob -> ":(exclude,top,glob" + (Host.MAC ? ",icase)" : ")") + glob)
        .toList();
  }

  /** Whether the line uses git in a repository that has something to hide. */
  public boolean applies() {
    return !exclusions.isEmpty();
  }

  /** Whether a git command in it could print a hidden file, even after {@link #prelude}. */
  boolean mayExpose() {
    return applies()
        && commands.stream()
            .anyMatch(
                command ->
                    (ReadOnly.readsTrees(command) || ReadingIntent.is(command))
                        && !isRecognised(command));
  }

  /** Whether nothing in the line but recognised git commands could open git's objects. */
  boolean maySeeObjects() {
    return !commands.isEmpty()
        && action.needs().stream()
            .allMatch(
                need ->
                    switch (need) {
                      case RequiredAccess.Run run ->
                          commands.contains(run.command())
                              ? isRecognised(run.command())
                              : run.readOnly() && !ReadOnly.readsTrees(run.command());
                      case RequiredAccess.Touch touch ->
                          !touch.real().toString().contains("/.git/");
                      case RequiredAccess.Use use -> true;
                      case RequiredAccess.Unknown unknown -> false;
                    });
  }

  /** The repository whose objects {@link #maySeeObjects} speaks of. */
  Path root() {
    return root;
  }

  /**
   * Shell code for the start of the line, which adds the exclusions to each git command.
   *
   * @param filesAreHidden whether they would otherwise look changed or deleted
   */
  public String prelude(boolean filesAreHidden) {
    if (!applies()) {
      return "";
    }
    boolean logShowsContent =
        commands.stream().anyMatch(command -> verb(command).equals("log") && !isPlainLog(command));
    // The first one is spare, for an option at the end that takes the next word as its value.
    String pathspecs =
        Stream.concat(Stream.of(":(exclude,top).git"), exclusions.stream())
            .map(Quoting::forShell)
            .collect(joining(" "));
    // Any pathspec makes git leave out commits that change nothing in it.
    boolean wholeHistory =
        commands.stream()
            .filter(command -> verb(command).matches("log|show"))
            .flatMap(command -> words(command).stream().skip(1))
            .noneMatch(
                word ->
                    word.equals("--")
                        || isFile(word)
                        || (word.contains("*") && !word.startsWith("-")));
    return "git() { [ \"$1\" = --no-pager ] && shift; case $1 in show"
        + (logShowsContent ? "|log" : "")
        + ") command git \"$1\" "
        + (wholeHistory ? "--full-history --sparse" : "")
        + " \"${@:2}\" "
        + pathspecs
        + ";; diff|grep"
        + (filesAreHidden ? "|status|add" : "")
        + ") command git \"$@\" "
        + pathspecs
        + ";; *) command git \"$@\";; esac; }; ";
  }

  private static List<String> words(Script.Command command) {
    List<String> words = command.arguments().stream().map(Script.Word::text).toList();
    return words.stream().skip(words.indexOf("--no-pager") == 0 ? 1 : 0).toList();
  }

  private static String verb(Script.Command command) {
    return words(command).stream().findFirst().orElse("");
  }

  private static boolean isPlainLog(Script.Command command) {
    return words(command).stream()
        .allMatch(word -> !word.startsWith("-") || word.matches("(?s)" + PLAIN_LOG_OPTION));
  }

  private boolean isRecognised(Script.Command command) {
    String verb = verb(command);
    List<String> words = words(command);
    // The prelude's function is passed over by a wrapper, such as timeout, and by a path.
    if (command.hidden()
        || command.altered()
        || !command.program().equals("git")
        || action
            .commands()
            .anyMatch(
                other ->
                    other.hidden()
                        && other.words().stream().anyMatch(word -> word.text().equals("git")))
        || action.folders().stream()
            .anyMatch(
                folder ->
                    Files.exists(folder)
                        && !root.equals(Disk.repositoryRoot(folder))
                        && !folder.equals(workingFolder.cwd()))
        || command.words().stream()
            .anyMatch(
                word ->
                    word.value() == null
                        || (word.glob()
                            && !words.contains("--")
                            && !word.text().matches(".*[./]\\w.*")))) {
      return false;
    }
    if (LIKE_LOG.contains(verb) && isPlainLog(command)) {
      return true;
    }
    if (PRINT_NO_FILE.contains(verb) || verb.matches("commit|status")) {
      return !verb.matches("add|commit|status")
          || words.stream()
              .noneMatch(word -> word.matches("-[a-zA-Z]*[vpie][a-zA-Z]*|--(v|pat|int|e|dry).*"));
    }
    List<String> operands = words.stream().skip(1).filter(word -> !word.startsWith("-")).toList();
    if (verb.equals("blame")) {
      return operands.stream()
          .allMatch(
              word ->
                  action.folders().stream().noneMatch(folder -> isHidden(folder.resolve(word)))
                      && namesNoContent(word, false));
    }
    return TAKE_EXCLUSIONS.contains(verb)
        && words.stream().noneMatch(word -> word.matches(IGNORES_EXCLUSIONS))
        && operands.stream()
            .flatMap(word -> Stream.concat(Stream.of(word), Stream.of(word.split("\\.\\.\\.?"))))
            .distinct()
            .allMatch(word -> namesNoContent(word, verb.equals("show")));
  }

  /**
   * No pathspec applies to a blob, and in a tree the paths start elsewhere. So those pass only as
   * {@code show COMMIT:PATH}.
   */
  private boolean namesNoContent(String word, boolean mayNameFile) {
    if (word.matches("|HEAD([~^]\\d*)*+")
        || !typeOf(word.replaceFirst("^\\^", "")).matches("blob|tree|unknown")) {
      return true;
    }
    String[] parts = word.split(":", -1);
    return mayNameFile
        && parts.length == 2
        && (parts[0].isEmpty() || typeOf(parts[0] + "^{commit}").equals("commit"))
        && (parts[1].startsWith("./") || parts[1].startsWith("../")
                ? action.folders().stream()
                : Stream.of(root))
            .noneMatch(folder -> isHidden(folder.resolve(parts[1])));
  }

  private boolean isFile(String word) {
    return action.folders().stream().anyMatch(folder -> new File(folder.toFile(), word).exists());
  }

  private boolean isHidden(Path path) {
    return Rules.blocking(
            rules, List.of(path.normalize(), workingFolder.inCheckout(path.normalize())), false)
        != null;
  }

  /** Empty if the word names no object. */
  private String typeOf(String name) {
    try {
      Set<String> types = new HashSet<>();
      for (Path folder : action.folders().stream().filter(Files::isDirectory).toList()) {
        Git.Done done =
            new Git(folder, Map.of("LC_ALL", "C", "GIT_ALLOW_PROTOCOL", "none"))
                .attempt("-c", "safe.directory=*", "cat-file", "-t", "--end-of-options", name);
        types.add(
            done.status() == 0
                ? done.text().strip()
                : done.errors().contains("ambiguous") ? "unknown" : "");
      }
      types.remove("");
      return types.size() > 1 ? "unknown" : String.join("", types);
    } catch (IOException e) {
      return "unknown";
    }
  }
}
