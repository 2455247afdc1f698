package dev.deputy.hook;

import dev.deputy.permission.WorkingFolder;
import dev.deputy.util.Quoting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a command hook starts. A script that it names by a relative path is found from the project
 * that declared it, wherever the agent works.
 */
record HookCommand(List<String> argv, Path cwd) {
  private static final String INTERPRETER =
      "bash|sh|zsh|source|\\.|python[\\d.]*|node|bun(?: run)?|deno run|(?:npx )?tsx|uv run(?: python3?)?|ruby|perl";

  /** A relative path where a program or an interpreter's script goes. */
  private static final Pattern SCRIPT =
      Pattern.compile(
          "((?:^|[;&|(\\n])\\s*(?:(?:"
              + INTERPRETER
              + ")\\s+(?:-\\S+\\s+)*)?)([\"']?)((?!/)[\\p{L}\\p{N}_./-]*[./][\\p{L}\\p{N}_-]+)\\2(?=$|[\\s;&|)])");

  /**
   * @param words the command, and its arguments if it has {@code args}
   */
  static HookCommand of(Hook hook, List<String> words, Path project, WorkingFolder folder) {
    Path ownCopy = folder.worktree() == null ? project : folder.worktree().inWorktree(project);
    boolean inShell = !hook.handler().has("args");
    String line = String.join(" ", words);
    List<String> scripts =
        line.matches("(?s)(.*\\W)?cd\\s.*")
            ? List.of()
            : SCRIPT
                .matcher(line)
                .results()
                .map(found -> found.group(3))
                .filter(script -> Files.isRegularFile(project.resolve(script)))
                .toList();
    // An agent can edit its worktree's copy of a guard, and files that git ignores have no copy.
    Predicate<String> fromProject =
        script ->
            scripts.contains(script)
                && !ownCopy.equals(project)
                && (hook.isGuard() || !Files.exists(ownCopy.resolve(script)));
    List<String> argv =
        inShell
            ? List.of(
                "bash",
                "--norc",
                "-c",
                SCRIPT
                    .matcher(line)
                    .replaceAll(
                        found ->
                            Matcher.quoteReplacement(
                                fromProject.test(found.group(3))
                                    ? found.group(1)
                                        + Quoting.forShell(
                                            project.resolve(found.group(3)).toString())
                                    : found.group())))
            : words.stream()
                .map(word -> fromProject.test(word) ? project.resolve(word).toString() : word)
                .toList();
    return new HookCommand(
        argv, scripts.isEmpty() || !Files.isDirectory(ownCopy) ? folder.cwd() : ownCopy);
  }
}
