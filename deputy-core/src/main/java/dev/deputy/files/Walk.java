package dev.deputy.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.deputy.base.Disk;
import dev.deputy.base.Glob;
import dev.deputy.base.TextFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.eclipse.jgit.ignore.IgnoreNode;
import org.jspecify.annotations.Nullable;

/**
 * Lists the files below a folder on all cores. It follows no link and never enters {@code .git}.
 */
public final class Walk {
  /** One file, or a link. */
  public record Found(Path path, BasicFileAttributes attributes) {}

  /** The ignore rules of one folder, on top of those of the folders above. */
  private record Ignores(int prefixLength, IgnoreNode rules, @Nullable Ignores outer) {}

  private final boolean honourIgnores;
  private final Predicate<Path> wanted;
  private final Thread caller = Thread.currentThread();
  private final Queue<Found> found = new ConcurrentLinkedQueue<>();

  private Walk(boolean honourIgnores, Predicate<Path> wanted) {
    this.honourIgnores = honourIgnores;
    this.wanted = wanted;
  }

  /** The wanted files by name, at most this many levels down. */
  public static List<Found> files(
      Path root, int depth, boolean honourIgnores, Predicate<Path> wanted)
      throws InterruptedIOException {
    var walk = new Walk(honourIgnores, wanted);
    walk.visit(root, depth, honourIgnores ? inherited(root) : null);
    if (walk.caller.isInterrupted()) {
      throw new InterruptedIOException("interrupted");
    }
    return walk.found.stream().sorted(Comparator.comparing(Found::path)).toList();
  }

  private static @Nullable Ignores inherited(Path root) {
    Path repository = Disk.repositoryRoot(root);
    if (repository == null) {
      return null;
    }
    Ignores ignores = load(repository, ".git/info/exclude", null);
    Path folder = repository;
    while (!folder.equals(root)) {
      ignores = load(folder, ".gitignore", ignores);
      folder = folder.resolve(root.getName(folder.getNameCount()));
    }
    return ignores;
  }

  private void visit(Path folder, int depth, @Nullable Ignores outer) {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
      stream.forEach(entries::add);
    } catch (IOException | DirectoryIteratorException unreadable) {
      return;
    }
    Ignores ignores =
        honourIgnores && entries.contains(folder.resolve(".gitignore"))
            ? load(folder, ".gitignore", outer)
            : outer;
    List<Path> folders = new ArrayList<>();
    for (Path entry : entries) {
      BasicFileAttributes attributes;
      try {
        attributes = Files.readAttributes(entry, BasicFileAttributes.class, NOFOLLOW_LINKS);
      } catch (IOException gone) {
        continue;
      }
      if (isIgnored(entry.toString(), attributes.isDirectory(), ignores)) {
        continue;
      }
      if (attributes.isDirectory()) {
        folders.add(entry);
      } else if (wanted.test(entry)) {
        found.add(new Found(entry, attributes));
      }
    }
    if (depth > 1 && !caller.isInterrupted()) {
      folders.parallelStream().forEach(inner -> visit(inner, depth - 1, ignores));
    }
  }

  private static boolean isIgnored(String path, boolean folder, @Nullable Ignores innermost) {
    if (path.endsWith("/.git") || path.endsWith("/.claude/worktrees")) {
      return true;
    }
    for (Ignores ignores = innermost; ignores != null; ignores = ignores.outer) {
      Boolean verdict = ignores.rules.checkIgnored(path.substring(ignores.prefixLength), folder);
      if (verdict != null) {
        return verdict;
      }
    }
    return false;
  }

  private static @Nullable Ignores load(Path folder, String name, @Nullable Ignores outer) {
    try {
      String text = TextFile.read(folder.resolve(name), 8 << 20).text();
      if (text.lines().allMatch(line -> line.isBlank() || line.startsWith("#"))) {
        return outer;
      }
      var rules = new IgnoreNode();
      rules.parse(new ByteArrayInputStream(text.getBytes(UTF_8)));
      return new Ignores(folder.resolve("x").toString().length() - 1, rules, outer);
    } catch (IOException absent) {
      return outer;
    }
  }

  /** The files that a glob names, by name. */
  public static List<Found> glob(Path base, String pattern) throws InterruptedIOException {
    Path root = Disk.real(base.resolve(Glob.fixedFolders(pattern)));
    String rest = pattern.substring(Glob.fixedFolders(pattern).length());
    Glob glob = Glob.of(rest);
    int depth = rest.contains("**") ? Integer.MAX_VALUE : rest.split("/").length;
    return files(root, depth, false, file -> glob.matches(root.relativize(file).toString()));
  }
}
