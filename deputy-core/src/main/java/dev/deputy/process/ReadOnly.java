package dev.deputy.process;

import dev.deputy.process.Script.Command;
import dev.deputy.process.Script.Word;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Knows the commands that provably change nothing and read only what their arguments name. */
public final class ReadOnly {
  /** Programs whose arguments are not files. */
  private static final Set<String> FILELESS =
      Set.of(
          "echo",
          "printf",
          "pwd",
          "true",
          "false",
          "seq",
          "sleep",
          "tr",
          "basename",
          "dirname",
          "which",
          "whoami",
          "id",
          "uname");

  /**
   * Each program, with the options that would make it write, run something, or follow a list or
   * link to other files.
   */
  private static final Map<String, String> UNSAFE_OPTIONS =
      table(
          """
      cat head tail cut nl tac rev comm cmp stat df realpath readlink uniq cd sed date test:
      ls: -L --dereference
      grep egrep fgrep: -R --dereference-recursive
      rg: -z -L --pre --search-zip --follow --hostname-bin
      wc du: -L --files0-from --dereference
      diff: -l --paginate
      file: -C -f -z -Z --compile --files-from --uncompress
      sort: -o -T --output --temporary-directory --compress-program --files0-from
      md5sum sha1sum sha256sum: -c --check
      git: -O --output --ext-diff --open-files-in-pager --exec --filters --show-signature --help
      """);

  static final Set<String> GIT_QUERIES =
      Set.of(
          "status",
          "diff",
          "log",
          "show",
          "blame",
          "grep",
          "ls-files",
          "ls-tree",
          "cat-file",
          "rev-parse",
          "rev-list",
          "describe",
          "shortlog",
          "merge-base");
  private static final String GIT_LISTINGS =
      "(branch|tag|remote)( (-a|-r|-v|-vv|-l|--list|--all|--show-current))*|stash list|worktree list";

  private ReadOnly() {}

  private static Map<String, String> table(String rows) {
    Map<String, String> table = new HashMap<>();
    rows.lines()
        .map(row -> row.split(":", -1))
        .forEach(
            row ->
                List.of(row[0].split(" ")).forEach(program -> table.put(program, row[1].strip())));
    return table;
  }

  public static boolean is(Command command) {
    if (command.altered()
        || command.words().stream().anyMatch(word -> word.value() == null)
        || command.words().getFirst().glob()) {
      return false;
    }
    List<String> arguments = command.arguments().stream().map(Word::text).toList();
    boolean globs = command.arguments().stream().anyMatch(Word::glob);
    boolean safeUse =
        switch (command.program()) {
          case "printf" ->
              !arguments.isEmpty()
                  && !arguments.getFirst().startsWith("-")
                  && !arguments.getFirst().matches("(?s).*%[^a-zA-Z%]*[hlLjzt]*n.*")
                  && !globs;
          case "find" ->
              !globs
                  && arguments.stream()
                      .noneMatch(
                          each ->
                              each.matches(
                                  "-(exec.*|ok.*|delete|fprint.*|fls|L|follow|files0-from)"));
          case "sed" ->
              arguments.size() >= 2
                  && arguments.get(0).equals("-n")
                  && arguments.get(1).matches("\\d+(,(\\d+|\\$))?p")
                  && arguments.stream().skip(2).noneMatch(each -> each.startsWith("-"));
          case "uniq" ->
              !globs
                  && !arguments.contains("--")
                  && arguments.stream().filter(each -> !each.matches("-.+")).count() <= 1;
          case "test" ->
              arguments.size() == 2 && !globs && arguments.getFirst().matches("-[defLrswx]");
          case "date" -> arguments.stream().allMatch(each -> each.matches("\\+.*|-u|-I\\w*"));
          case "cd" -> arguments.size() == 1 && !globs && !arguments.getFirst().startsWith("-");
          case "git" ->
              GIT_QUERIES.contains(gitVerb(arguments))
                  || String.join(" ", arguments).matches(GIT_LISTINGS);
          default -> true;
        };
    String unsafe =
        FILELESS.contains(command.program()) || command.program().equals("find")
            ? ""
            : UNSAFE_OPTIONS.get(command.program());
    return safeUse
        && unsafe != null
        && arguments.stream().noneMatch(argument -> usesOption(argument, unsafe));
  }

  /** Short options can be bundled and long ones abbreviated. */
  private static boolean usesOption(String argument, String options) {
    if (options.isEmpty() || !argument.startsWith("-") || argument.equals("--")) {
      return false;
    }
    return Arrays.stream(options.split(" "))
        .anyMatch(
            option ->
                argument.startsWith("--")
                    ? option.startsWith(argument.split("=")[0])
                    : option.length() == 2 && argument.indexOf(option.charAt(1)) > 0);
  }

  private static String gitVerb(List<String> arguments) {
    return arguments.stream().filter(each -> !each.equals("--no-pager")).findFirst().orElse("");
  }

  /** Whether the command's arguments may name files that it opens. */
  public static boolean takesFiles(Command command) {
    return !FILELESS.contains(command.program());
  }

  /** Whether the command may print the contents of files below a folder. */
  public static boolean readsTrees(Command command) {
    List<String> arguments = command.arguments().stream().map(Word::text).toList();
    return switch (command.program()) {
      case "rg", "diff" -> true;
      case "grep", "egrep", "fgrep" ->
          arguments.stream()
              .anyMatch(each -> usesOption(each, "-r -R -d --recursive --directories"));
      case "git" ->
          Set.of("grep", "cat-file").contains(gitVerb(arguments))
              || (Set.of("diff", "show").contains(gitVerb(arguments))
                  && arguments.stream()
                      .noneMatch(
                          each -> each.matches("--(stat|numstat|shortstat|name-only|name-status)")))
              || (Set.of("log", "status", "diff", "show").contains(gitVerb(arguments))
                  && arguments.stream()
                      .anyMatch(
                          each ->
                              each.matches(
                                  "-\\w*[puvcLUW].*|--(patch|unified|cc|dd|word-diff|color-words|verbose|binary|diff-merges|remerge|function-context).*")));
      default -> false;
    };
  }
}
