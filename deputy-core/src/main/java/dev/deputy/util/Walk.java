package dev.deputy.util;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.deputy.base.Disk;
import dev.deputy.base.TextFile;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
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
  private final Predicate<String> wanted;
  private final Consumer<Path> linkedFolders;
  private final Thread caller = Thread.currentThread();
  private final AtomicInteger room = new AtomicInteger(Integer.MAX_VALUE);

  private Walk(boolean honourIgnores, Predicate<String> wanted, Consumer<Path> linkedFolders) {
    this.linkedFolders = linkedFolders;
    this.honourIgnores = honourIgnores;
    this.wanted = wanted;
  }

  /** The wanted files by name, at most this many levels down. */
  public static List<Found> files(
      Path root, int depth, boolean honourIgnores, Predicate<String> wanted)
      throws InterruptedIOException {
    return files(root, depth, honourIgnores, wanted, link -> {});
  }

  /** The same, and tells of each link to a folder that it would have entered. */
  public static List<Found> files(
      Path root,
      int depth,
      boolean honourIgnores,
      Predicate<String> wanted,
      Consumer<Path> linkedFolders)
      throws InterruptedIOException {
    return new Walk(honourIgnores, wanted, linkedFolders).from(root, depth);
  }

  /**
   * The files that git does not ignore. It gives up soon after it has found more than this many.
   */
  public static List<Found> unignored(Path root, int atMost) throws InterruptedIOException {
    var walk = new Walk(true, name -> true, link -> {});
    walk.room.set(atMost);
    return walk.from(root, Integer.MAX_VALUE);
  }

  private List<Found> from(Path root, int depth) throws InterruptedIOException {
    List<Found> found = visit(root.toString(), depth, honourIgnores ? inherited(root) : null);
    if (caller.isInterrupted()) {
      throw new InterruptedIOException("interrupted");
    }
    return found;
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

  /**
   * A folder's own files, then its subfolders'. Paths stay text until they are wanted, which halves
   * the time.
   */
  private List<Found> visit(String folder, int depth, @Nullable Ignores outer) {
    String[] names = new File(folder).list();
    if (names == null || caller.isInterrupted() || room.get() < 0) {
      return List.of();
    }
    Arrays.sort(names);
    Ignores ignores =
        honourIgnores && Arrays.binarySearch(names, ".gitignore") >= 0
            ? load(Path.of(folder), ".gitignore", outer)
            : outer;
    List<Found> found = new ArrayList<>();
    List<ForkJoinTask<List<Found>>> below = new ArrayList<>();
    String prefix = folder.endsWith("/") ? folder : folder + "/";
    for (String name : names) {
      String entry = prefix.concat(name);
      boolean isWanted = wanted.test(entry);
      if (!isWanted && !new File(entry).isDirectory()) {
        continue;
      }
      try {
        Path path = Path.of(entry);
        BasicFileAttributes attributes =
            Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
        if (isIgnored(entry, attributes.isDirectory(), ignores)) {
          continue;
        }
        if (attributes.isDirectory() && depth > 1) {
          below.add(ForkJoinTask.adapt(() -> visit(entry, depth - 1, ignores)).fork());
        } else if (attributes.isSymbolicLink() && depth > 1 && Files.isDirectory(path)) {
          linkedFolders.accept(path);
        } else if (isWanted && !attributes.isDirectory()) {
          found.add(new Found(path, attributes));
        }
      } catch (IOException | InvalidPathException gone) {
        /* it is left out */
      }
    }
    room.addAndGet(-found.size());
    // The latest first, so that this thread does what no other has taken.
    below.reversed().forEach(ForkJoinTask::quietlyJoin);
    below.forEach(task -> found.addAll(task.join()));
    return found;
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
    return glob(base, pattern, false, link -> {});
  }

  public static List<Found> glob(
      Path base, String pattern, boolean honourIgnores, Consumer<Path> linkedFolders)
      throws InterruptedIOException {
    Path root = Disk.real(base.resolve(Glob.fixedFolders(pattern)));
    String rest = pattern.substring(Glob.fixedFolders(pattern).length());
    Glob glob = Glob.of(rest);
    int depth = rest.contains("**") ? Integer.MAX_VALUE : rest.split("/").length;
    int start = root.resolve("x").toString().length() - 1;
    String ending = rest.replaceFirst("(?s).*[*?\\]}\\\\/]", "");
    return files(
        root,
        depth,
        honourIgnores,
        file -> file.endsWith(ending) && glob.matches(file.substring(start)),
        linkedFolders);
  }
}
