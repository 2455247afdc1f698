package dev.deputy.process;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.deputy.base.Disk;
import dev.deputy.base.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jgit.errors.ConfigInvalidException;
import org.eclipse.jgit.lib.Config;

/**
 * Whether git can be used in a repository that somebody else made. Dozens of settings run a program
 * or open a file, so only known ones pass.
 */
public final class GitConfig {
  private static final Pattern INERT_KEY =
      Pattern.compile(
          "core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|safecrlf|hookspath|untrackedcache|longpaths|quotepath)"
              + "|remote\\.(url|pushurl|fetch|push|tagopt|prune|gh-resolved)|submodule\\.(url|active)|extensions\\.(objectformat|refstorage)"
              + "|lfs\\.(repositoryformatversion|access)|(branch|user|pull|push|gc|color|init|advice)\\..*",
          Pattern.CASE_INSENSITIVE);

  private GitConfig() {}

  /** True outside a repository too. */
  public static boolean isInert(Path folder) {
    Path root = Disk.repositoryRoot(folder);
    if (root == null) {
      return true;
    }
    Path git = Disk.projectRoot(root).resolve(".git");
    try {
      // A submodule's "ignore" would make status enter it, and obey its configuration.
      return Files.isDirectory(git, NOFOLLOW_LINKS)
          && Stream.of("commondir", "objects/info/alternates")
              .noneMatch(pointer -> Files.exists(git.resolve(pointer)))
          && Stream.of("objects", "refs", "index", "config")
              .noneMatch(part -> Files.isSymbolicLink(git.resolve(part)))
          && keys(git.resolve("config")).allMatch(key -> INERT_KEY.matcher(key).matches())
          && keys(root.resolve(".gitmodules")).noneMatch("submodule.ignore"::equalsIgnoreCase);
    } catch (IOException | ConfigInvalidException e) {
      return false;
    }
  }

  /** Each as {@code section.name}, without its subsection. */
  private static Stream<String> keys(Path file) throws IOException, ConfigInvalidException {
    var config = new Config();
    config.fromText(Files.exists(file) ? TextFile.read(file, 1 << 20).text() : "");
    return config.getSections().stream()
        .flatMap(
            section ->
                Stream.concat(
                        config.getNames(section).stream(),
                        config.getSubsections(section).stream()
                            .flatMap(sub -> config.getNames(section, sub).stream()))
                    .map(name -> section + "." + name));
  }
}
