package dev.deputy.changes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.changes.ChangeLog.Evidence;
import dev.deputy.changes.ChangeLog.Version;
import dev.deputy.util.Mutex;
import dev.deputy.util.Walk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Records what one session's file tools and commands change. A command's changes are what differs
 * between a scan before it and one after.
 */
public final class ChangeTracker {
  private static final int MAX_FILES = 100_000;
  private static final long MAX_COPIED_BYTES = 256L << 20;

  /** Files get their times from a clock that lags by a tick. */
  private static final long CLOCK_SLACK_MILLIS = 15;

  private record Stamp(long size, FileTime modified, @Nullable Object inode) {
    static Stamp of(BasicFileAttributes attributes) {
      return new Stamp(attributes.size(), attributes.lastModifiedTime(), attributes.fileKey());
    }
  }

  private record Known(Stamp stamp, Version version) {}

  /** A call that is being watched. */
  public interface Watch {
    /** The files that it changed, or null if that is not known. */
    @Nullable List<Path> end();
  }

  private record Running(String agent, Set<Path> changed) {}

  private final ChangeLog log;
  private final boolean keepsCopies;
  private final List<Path> own;
  private final UnaryOperator<String> mask;
  private final Mutex lock = new Mutex();
  private final Map<Path, FileTime> scannedAt = new HashMap<>();
  private final Map<Path, Map<Path, Known>> trees = new HashMap<>();
  private final Set<Path> tooLarge = new HashSet<>();
  private final Map<Object, Running> running = new HashMap<>();
  private final List<Path> beingEdited = new ArrayList<>();

  /**
   * @param keepsCopies whether a command's changes can be undone, which costs a copy of the working
   *     folders
   * @param own Deputy's folders, which no scan enters
   */
  public ChangeTracker(
      Path sessionFolder, boolean keepsCopies, List<Path> own, UnaryOperator<String> mask) {
    this.log = new ChangeLog(sessionFolder);
    this.keepsCopies = keepsCopies;
    this.own = own;
    this.mask = mask;
  }

  /** Call it just before a file tool changes this file. */
  public Watch watchFile(String agent, Path file) throws IOException {
    Version before =
        lock.<@Nullable Version, IOException>hold(
            () -> {
              Version kept = log.keep(file, this::holdsNoKey);
              log.add(agent, file, kept, kept, Evidence.BEGUN);
              beingEdited.add(file);
              return kept;
            });
    return () ->
        orUnknown(
            () -> {
              beingEdited.remove(file);
              Version after = log.keep(file, this::holdsNoKey);
              log.add(agent, file, before, after, Evidence.TOOL);
              for (var tree : trees.entrySet()) {
                if (after != null && file.startsWith(tree.getKey())) {
                  tree.getValue()
                      .put(
                          file,
                          new Known(
                              Stamp.of(
                                  Files.readAttributes(
                                      file, BasicFileAttributes.class, NOFOLLOW_LINKS)),
                              after));
                }
              }
              return List.of(file);
            });
  }

  /** Call it just before a command that may change these folders. */
  public Watch watchCommand(String agent, List<Path> folders, Predicate<Path> mayRead) {
    var key = new Object();
    var command = new Running(agent, new TreeSet<>());
    List<Path> begun =
        orUnknown(
            () -> {
              boolean whole = scan(folders, mayRead);
              running.put(key, command);
              return whole ? List.of() : null;
            });
    return () ->
        orUnknown(
            () -> {
              try {
                return scan(folders, mayRead) && begun != null
                    ? List.copyOf(command.changed)
                    : null;
              } finally {
                running.remove(key);
              }
            });
  }

  /** A stopped call is still recorded, and a fault here never fails one. */
  private @Nullable List<Path> orUnknown(Mutex.Work<@Nullable List<Path>, IOException> work) {
    boolean interrupted = Thread.interrupted();
    try {
      return lock.<@Nullable List<Path>, IOException>hold(work);
    } catch (IOException e) {
      return null;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Says whether it saw all of them. */
  private boolean scan(List<Path> folders, Predicate<Path> mayRead) throws IOException {
    for (Path root : folders) {
      if (!tooLarge.contains(root)
          && folders.stream().noneMatch(outer -> !outer.equals(root) && root.startsWith(outer))) {
        scan(root, mayRead);
      }
    }
    return folders.stream().noneMatch(tooLarge::contains);
  }

  private void scan(Path root, Predicate<Path> mayRead) throws IOException {
    FileTime began = FileTime.fromMillis(System.currentTimeMillis() - CLOCK_SLACK_MILLIS);
    List<Walk.Found> files = Walk.unignored(root, MAX_FILES);
    if (files.size() > MAX_FILES) {
      tooLarge.add(root);
      trees.remove(root);
      return;
    }
    Map<Path, Known> earlier = trees.get(root);
    FileTime since = requireNonNullElse(scannedAt.put(root, began), began);
    Set<Object> knownInodes = new HashSet<>();
    Map<Path, Known> now = HashMap.newHashMap(files.size());
    for (Walk.Found found : files) {
      Path file = found.path();
      Known old = earlier == null ? null : earlier.get(file);
      var stamp = Stamp.of(found.attributes());
      if (old != null && (old.stamp.equals(stamp) || beingEdited.contains(file))) {
        now.put(file, old);
      } else if (!beingEdited.contains(file) && own.stream().noneMatch(file::startsWith)) {
        Version version =
            keepsCopies && log.packedBytes() < MAX_COPIED_BYTES && mayRead.test(file)
                ? log.keep(file, this::holdsNoKey)
                : ChangeLog.NOT_KEPT;
        now.put(file, new Known(stamp, requireNonNullElse(version, ChangeLog.NOT_KEPT)));
        if (earlier != null) {
          if (knownInodes.isEmpty()) {
            earlier
                .values()
                .forEach(known -> knownInodes.add(requireNonNullElse(known.stamp.inode, known)));
          }
          // One that was moved in, or is no longer ignored, only looks new. An undo must not delete
          // it.
          boolean created =
              found.attributes().creationTime().compareTo(since) >= 0
                  || knownInodes.contains(stamp.inode);
          attribute(file, old != null ? old.version : created ? null : ChangeLog.NOT_KEPT, version);
        }
      }
    }
    for (var gone : earlier == null ? Set.<Map.Entry<Path, Known>>of() : earlier.entrySet()) {
      if (!now.containsKey(gone.getKey())
          && (!Files.exists(gone.getKey(), NOFOLLOW_LINKS)
              || Files.isDirectory(gone.getKey(), NOFOLLOW_LINKS))) {
        attribute(gone.getKey(), gone.getValue().version, null);
      }
    }
    trees.put(root, now);
  }

  /** With no command running, it is the user's own change. */
  private void attribute(Path file, @Nullable Version before, @Nullable Version after)
      throws IOException {
    Set<String> agents = running.values().stream().map(Running::agent).collect(Collectors.toSet());
    for (String agent : agents) {
      log.add(agent, file, before, after, agents.size() > 1 ? Evidence.OVERLAP : Evidence.COMMAND);
    }
    running.values().forEach(command -> command.changed.add(file));
  }

  private boolean holdsNoKey(ChangeLog.Content content) {
    String text = content.bytes().string(ISO_8859_1);
    return mask.apply(text).equals(text);
  }
}
