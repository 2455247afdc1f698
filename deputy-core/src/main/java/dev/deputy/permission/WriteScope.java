package dev.deputy.permission;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.util.Glob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * One {@code writes} field: the only paths that an agent and its descendants may change.
 *
 * @param reason who set it, in words
 * @param root the folder that its patterns start from
 */
public record WriteScope(String reason, Path root, List<String> patterns, Host host) {
  private static final String PLAN_MODE = "plan mode";

  public static WriteScope planMode(Path cwd, Host host) {
    return new WriteScope(PLAN_MODE, cwd, List.of(), host);
  }

  public boolean isPlanMode() {
    return reason.equals(PLAN_MODE);
  }

  boolean allows(Path real) {
    return patterns.stream()
        .anyMatch(
            pattern -> {
              Path start = start(pattern);
              return real.startsWith(start)
                  && (Glob.isLiteral(pattern)
                      || Glob.of(rest(pattern)).matches(start.relativize(real).toString()));
            });
  }

  /** The patterns that name whole folders. Only those can be given to a sandbox. */
  List<Path> folders() {
    return patterns.stream()
        .filter(
            pattern ->
                Glob.isLiteral(pattern)
                    ? pattern.endsWith("/") || Files.isDirectory(start(pattern))
                    : rest(pattern).matches("\\*\\*(/\\*)?"))
        .map(this::start)
        .filter(folder -> Disk.real(folder).equals(folder))
        .toList();
  }

  /** Links are not followed here, so a link put in a pattern's place widens nothing. */
  private Path start(String pattern) {
    return host.resolve(root, Glob.isLiteral(pattern) ? pattern : Glob.fixedFolders(pattern))
        .normalize();
  }

  private static String rest(String pattern) {
    return pattern.substring(Glob.fixedFolders(pattern).length());
  }

  public String describe() {
    return reason
        + (patterns.isEmpty()
            ? " allows no changes"
            : " allows changes only to " + String.join(", ", patterns));
  }
}
