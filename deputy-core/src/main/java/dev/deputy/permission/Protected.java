package dev.deputy.permission;

import dev.deputy.base.Disk;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Paths whose change can run code later or do great harm. */
final class Protected {
  private static final Set<String> NAMES =
      Set.of(
          """
      .git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude .deputy .gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases
      .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml
      .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml gradle-wrapper.properties
      maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json .mcp.json .claude.json"""
              .split("\\s+"));

  private Protected() {}

  /**
   * Names above the working folder do not count, or a project kept under one of them could never be
   * edited.
   */
  static boolean is(Path path, WorkingFolder workingFolder) {
    String inside =
        "/"
            + Disk.shown(workingFolder.cwd(), path)
                .toLowerCase(Locale.ROOT)
                .replace(".claude/worktrees/", "")
            + "/";
    Path state = workingFolder.host().stateFolder();
    return !path.equals(workingFolder.cwd())
        && (inside.contains("/.config/git/")
            || Arrays.stream(inside.split("/")).anyMatch(NAMES::contains)
            || (state != null && path.startsWith(state)));
  }

  /**
   * What a sandbox keeps read-only at the top of a writable folder. Git may commit, but not
   * reconfigure itself.
   */
  static Stream<Path> candidates(Path folder) {
    return Stream.concat(
            NAMES.stream().filter(name -> !name.equals(".git")),
            Stream.of(".git/config", ".git/hooks"))
        .map(folder::resolve);
  }

  /**
   * Whether the command removes the root, a folder just below it, the home folder, or the working
   * folder.
   */
  static boolean removesCritical(Action action, WorkingFolder workingFolder) {
    Path home = workingFolder.host().home();
    boolean removes = false;
    for (RequiredAccess need : action.needs()) {
      if (need instanceof RequiredAccess.Run run) {
        removes = run.command().program().matches("(.*/)?(rm|rmdir)");
        if (removes
            && run.command().arguments().stream()
                .anyMatch(
                    word ->
                        word.source()
                            .replace("\"", "")
                            .matches("\\$\\{?(HOME|PWD)}?/?|\\$\\{?\\w+}?/\\*?|~/\\*"))) {
          return true;
        }
      } else if (removes
          && need instanceof RequiredAccess.Touch touch
          && !action.redirected().contains(touch.real())
          && (touch.real().getNameCount() <= 1
              || workingFolder.cwd().startsWith(touch.real())
              || (home != null && Disk.real(home).startsWith(touch.real())))) {
        return true;
      }
    }
    return false;
  }
}
