package dev.deputy.base;

import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** File operations that must be exact about links and safe against a crash. */
public final class Disk {
  private static final int MAX_LINKS = 40;

  private Disk() {}

  /** Where the path leads once links and {@code ..} are followed, even if it does not exist yet. */
  public static Path real(Path path) {
    return real(path.toAbsolutePath(), 0);
  }

  private static Path real(Path path, int links) {
    try {
      return path.toRealPath();
    } catch (IOException missing) {
      if (links > MAX_LINKS) {
        throw new DeputyException(path + " is a loop of symbolic links", missing);
      }
      Path parent = path.getParent();
      if (parent == null) {
        return path;
      }
      Path step = real(parent, links).resolve(path.getFileName()).normalize();
      try {
        return Files.isSymbolicLink(step)
            ? real(step.resolveSibling(Files.readSymbolicLink(step)), links + 1)
            : step;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /**
   * Replaces the file in one step, keeping its mode and owner: a reader sees the old or the new.
   */
  public static void replace(Path file, byte[] content) throws IOException {
    Path folder = Files.createDirectories(requireNonNull(file.getParent()));
    Path draft = folder.resolve(".deputy-" + randomId() + ".tmp");
    try {
      try (var out = new FileOutputStream(draft.toFile())) {
        if (Files.exists(file)) {
          PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
          PosixFileAttributeView view =
              Files.getFileAttributeView(draft, PosixFileAttributeView.class);
          view.setOwner(old.owner());
          view.setGroup(old.group());
          view.setPermissions(old.permissions());
        }
        out.write(content);
        out.getFD().sync();
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** As {@link #replace}, for a file that only its owner may read. */
  public static void replacePrivately(Path file, byte[] content) throws IOException {
    privateFolder(requireNonNull(file.getParent()));
    if (!Files.exists(file)) {
      Files.createFile(
          file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }
    replace(file, content);
  }

  /** Creates the folder and its missing parents so that only their owner can open them. */
  public static Path privateFolder(Path folder) throws IOException {
    return Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  public static void deleteTree(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    }
  }

  /** The folder's entries by name; none if it does not exist. */
  public static List<Path> list(Path folder) {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (IOException e) {
      throw new DeputyException(DeputyException.describe(e), e);
    }
  }

  /**
   * The Markdown files below a folder, by name, following links. Unreadable parts go to the
   * consumer.
   */
  public static SortedMap<Path, BasicFileAttributes> markdownBelow(
      Path folder, Consumer<IOException> unreadable) {
    SortedMap<Path, BasicFileAttributes> files = new TreeMap<>();
    if (!Files.exists(folder)) {
      return files;
    }
    try {
      Files.walkFileTree(
          folder,
          Set.of(FileVisitOption.FOLLOW_LINKS),
          32,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              String name = name(file);
              if (name.regionMatches(true, name.length() - 3, ".md", 0, 3)
                  && !name.startsWith("._")) {
                files.put(file, attributes);
              }
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException fault) {
              if (!(fault instanceof FileSystemLoopException)) {
                unreadable.accept(fault);
              }
              return FileVisitResult.CONTINUE;
            }
          });
    } catch (IOException e) {
      unreadable.accept(e);
    }
    return files;
  }

  /** The nearest folder at or above this one that holds {@code .git}, or null. */
  public static @Nullable Path repositoryRoot(Path start) {
    for (Path folder = start; folder != null; folder = folder.getParent()) {
      if (Files.exists(folder.resolve(".git"))) {
        return folder;
      }
    }
    return null;
  }

  /**
   * The repository's main checkout, also from a linked worktree; outside a repository, the folder
   * itself.
   */
  public static Path projectRoot(Path start) {
    Path root = repositoryRoot(start);
    if (root == null) {
      return start;
    }
    Path link = root.resolve(".git");
    try {
      if (Files.isRegularFile(link)) {
        Path own = root.resolve(Files.readString(link).replaceFirst("^gitdir:", "").strip());
        // Anyone can write a .git file, so believe it only if the repository points back.
        boolean registered =
            real(own.resolve(Files.readString(own.resolve("gitdir")).strip())).equals(real(link));
        Path common = real(own.resolve("../.."));
        return registered && common.endsWith(".git") ? requireNonNull(common.getParent()) : root;
      }
      return root;
    } catch (IOException submodule) {
      return root;
    }
  }

  public static String name(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** The path from the folder if it lies inside, else the whole path. */
  public static String shown(Path folder, Path path) {
    return path.startsWith(folder) && !path.equals(folder)
        ? folder.relativize(path).toString()
        : path.toString();
  }

  /** Twelve hex digits that are unique in practice, and no secret. */
  public static String randomId() {
    return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()).substring(4);
  }

  /** A random UUID. It is no secret, and {@code SecureRandom} is slow to start. */
  public static String randomUuid() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new UUID(
            (random.nextLong() & ~0xF000L) | 0x4000, (random.nextLong() >>> 2) | Long.MIN_VALUE)
        .toString();
  }
}
