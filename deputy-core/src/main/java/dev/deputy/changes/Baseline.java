package dev.deputy.changes;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.util.Walk;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One working folder as its last scan found it. It is also kept on disk, for a command that a crash
 * cuts off.
 */
final class Baseline {
  static final int MAX_FILES = 100_000;

  /** Files get their times from a clock that lags by a tick. */
  static final long CLOCK_SLACK_MILLIS = 15;

  private static final int FORMAT = 1;

  /** A file's kept version, and the attributes by which a change shows. */
  record Known(long size, long modified, @Nullable Object inode, ChangeLog.Version version) {
    static Known of(BasicFileAttributes attributes, ChangeLog.Version version) {
      return new Known(
          attributes.size(),
          attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS),
          attributes.fileKey(),
          version);
    }

    boolean describes(BasicFileAttributes attributes) {
      return size == attributes.size()
          && modified == attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS)
          && (inode == null || inode.equals(attributes.fileKey()));
    }
  }

  /** What differs from the disk now. */
  record Difference(List<Walk.Found> changed, List<Path> gone) {}

  final Path root;
  final Path file;
  private final Map<Path, Known> files = new HashMap<>();
  private final Map<Path, @Nullable Known> unsaved = new HashMap<>();

  Baseline(Path root, Path file) {
    this.root = root;
    this.file = file;
  }

  /** Null if the folder has too many files. */
  @Nullable Difference compare() throws IOException {
    List<Walk.Found> found = Walk.unignored(root, MAX_FILES);
    if (found.size() > MAX_FILES) {
      return null;
    }
    List<Walk.Found> changed = new ArrayList<>();
    int present = 0;
    for (Walk.Found each : found) {
      Known old = files.get(each.path());
      present += old == null ? 0 : 1;
      if (old == null || !old.describes(each.attributes())) {
        changed.add(each);
      }
    }
    Set<Path> listed =
        present == files.size()
            ? files.keySet()
            : found.stream().map(Walk.Found::path).collect(Collectors.toSet());
    return new Difference(
        changed,
        present == files.size()
            ? List.of()
            : files.keySet().stream().filter(path -> !listed.contains(path)).toList());
  }

  /** One that is only ignored now is not deleted. */
  static boolean isDeleted(Path path) {
    return !Files.exists(path, NOFOLLOW_LINKS) || Files.isDirectory(path, NOFOLLOW_LINKS);
  }

  ChangeLog.@Nullable Version versionOf(Path path) {
    Known known = files.get(path);
    return known == null ? null : known.version;
  }

  /**
   * What a changed file was before, given when the last scan began. One that was moved in, or is no
   * longer ignored, only looks new, and an undo must not delete it.
   */
  ChangeLog.@Nullable Version before(Walk.Found found, long since, Set<Object> goneInodes) {
    boolean created =
        found.attributes().creationTime().toMillis() >= since - CLOCK_SLACK_MILLIS
            || goneInodes.contains(found.attributes().fileKey());
    return files.containsKey(found.path()) || created
        ? versionOf(found.path())
        : ChangeLog.NOT_KEPT;
  }

  Set<Object> inodes() {
    return files.values().stream()
        .flatMap(known -> Stream.ofNullable(known.inode))
        .collect(Collectors.toCollection(HashSet::new));
  }

  void set(Path path, @Nullable Known known) {
    files.compute(path, (unused, old) -> known);
    unsaved.put(path, known);
  }

  /** Appends what has changed since the last call. */
  void save() throws IOException {
    boolean first = !file.toFile().exists();
    if (!first && unsaved.isEmpty()) {
      return;
    }
    try (var out =
        new DataOutputStream(
            new BufferedOutputStream(new FileOutputStream(file.toFile(), true), 1 << 16))) {
      if (first) {
        out.writeInt(FORMAT);
        out.writeUTF(root.toString());
      }
      for (var entry : unsaved.entrySet()) {
        Known known = entry.getValue();
        out.writeUTF(entry.getKey().toString());
        out.writeBoolean(known != null);
        if (known != null) {
          out.writeLong(known.size);
          out.writeLong(known.modified);
          out.writeUTF(known.version.mode());
          out.writeUTF(requireNonNullElse(known.version.pack(), ""));
          out.writeLong(known.version.offset());
          out.writeInt(known.version.length());
        }
      }
    }
    unsaved.clear();
  }

  static Baseline load(Path file) throws IOException {
    try (var in =
        new DataInputStream(new BufferedInputStream(new FileInputStream(file.toFile()), 1 << 16))) {
      if (in.readInt() > FORMAT) {
        throw new DeputyException(file + " was written by a newer Deputy. Upgrade to read it.");
      }
      var baseline = new Baseline(Path.of(in.readUTF()), file);
      try {
        while (true) {
          Path path = Path.of(in.readUTF());
          Known known =
              in.readBoolean()
                  ? new Known(in.readLong(), in.readLong(), null, readVersion(in))
                  : null;
          baseline.files.compute(path, (unused, old) -> known);
        }
      } catch (EOFException endOrTorn) {
        return baseline;
      }
    }
  }

  private static ChangeLog.Version readVersion(DataInputStream in) throws IOException {
    var version = new ChangeLog.Version(in.readUTF(), in.readUTF(), in.readLong(), in.readInt());
    return version.mode().isEmpty() ? ChangeLog.NOT_KEPT : version;
  }
}
