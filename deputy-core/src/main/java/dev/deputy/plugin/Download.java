package dev.deputy.plugin;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import dev.deputy.process.Git;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Brings a marketplace's or a plugin's files into a new folder. It runs nothing of theirs. */
record Download(Host host) {
  private static final int MAX_FILES = 100_000;

  /** Whether this names a repository on another machine. */
  static boolean isRemote(String url) {
    return url.matches("(https?|ssh|git)://.+|[\\w.-]+@[\\w.-]+:.+");
  }

  /** {@code owner/repo} is on GitHub. */
  static String urlOf(String written) {
    return written.matches("\\w[\\w.-]*/[\\w.-]+")
        ? "https://github.com/" + written.replaceFirst("\\.git$", "") + ".git"
        : written;
  }

  /** Fetches one commit, and gives its id. An empty revision means the default branch. */
  String commit(String url, String revision, Path into) throws IOException {
    if (!revision.matches("(\\w[\\w./@+-]*)?")) {
      throw new DeputyException(
          "'" + Text.line(revision, 80) + "' is not a branch, tag or commit.");
    }
    Map<String, String> env = new HashMap<>(host.env());
    env.keySet().removeAll(Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
    env.put("GIT_TERMINAL_PROMPT", "0");
    env.put("GIT_ALLOW_PROTOCOL", "https:http:ssh:git" + (isRemote(url) ? "" : ":file"));
    var git = new Git(Disk.privateFolder(into), env);
    git.run("init", "--quiet");
    git.run("remote", "add", "--", "origin", url);
    git.run("fetch", "--quiet", "--depth", "1", "origin", revision.isEmpty() ? "HEAD" : revision);
    git.run("checkout", "--quiet", "--detach", "FETCH_HEAD");
    if (Files.exists(into.resolve(".gitmodules"))) {
      git.run("submodule", "update", "--quiet", "--init", "--recursive", "--depth", "1");
    }
    return git.run("rev-parse", "HEAD");
  }

  /**
   * Copies a folder of a tree. Links become what they lead to, and none may lead out of the tree.
   */
  static void copy(Path tree, String path, Path into) throws IOException {
    Path bounds = Disk.real(tree);
    Path from = Disk.real(bounds.resolve(path));
    if (!from.startsWith(bounds) || !Files.isDirectory(from)) {
      throw new DeputyException("Its source, " + path + ", is not a folder inside its repository.");
    }
    Files.walkFileTree(
        from,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          private int seen;

          private Path target(Path file) {
            if (!Disk.real(file).startsWith(bounds)) {
              throw new DeputyException(
                  "Its " + from.relativize(file) + " is a link that leads out of its repository.");
            }
            if (++seen > MAX_FILES) {
              throw new DeputyException("It has over " + Text.grouped(MAX_FILES) + " files.");
            }
            return into.resolve(from.relativize(file));
          }

          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
              throws IOException {
            if (folder.endsWith(".git")) {
              return FileVisitResult.SKIP_SUBTREE;
            }
            Files.createDirectories(target(folder));
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            if (attributes.isRegularFile() && !file.endsWith(".git")) {
              Files.copy(file, target(file));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException fault) throws IOException {
            return fault instanceof FileSystemLoopException
                ? FileVisitResult.CONTINUE
                : super.visitFileFailed(file, fault);
          }
        });
  }
}
