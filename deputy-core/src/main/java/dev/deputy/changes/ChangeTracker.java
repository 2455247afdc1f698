package dev.deputy.changes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.changes.ChangeLog.Evidence;
import dev.deputy.changes.ChangeLog.Version;
import dev.deputy.util.Folders;
import dev.deputy.util.Mutex;
import dev.deputy.util.Walk;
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
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records what one session's file tools and commands change. A command's changes are what differs
 * between a scan before it and one after.
 */
public final class ChangeTracker {
  private static final long MAX_COPIED_BYTES = 256L << 20;

  /** A call that is being watched. */
  public interface Watch {
    /** The files that it changed, or null if that is not known. */
    @Nullable List<Path> end();
  }

  private record Running(String agent, Set<Path> changed, Runnable removeMarker) {}

  private final ChangeLog log;
  private final boolean keepsCopies;
  private final List<Path> own;
  private final UnaryOperator<String> mask;
  private final Mutex lock = new Mutex();
  private final Map<Path, Long> scannedAt = new HashMap<>();
  private final Map<Path, Baseline> baselines = new HashMap<>();
  private final Set<Path> tooLarge = new HashSet<>();
  private final Map<Object, Running> running = new HashMap<>();
  private final List<Path> beingEdited = new ArrayList<>();
  private boolean settled;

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
              settleOnce();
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
              for (Baseline baseline : baselines.values()) {
                if (after != null && file.startsWith(baseline.root)) {
                  baseline.set(
                      file,
                      Baseline.Known.of(
                          Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS),
                          after));
                  baseline.save();
                }
              }
              return List.of(file);
            });
  }

  /** Call it just before a command that may change these folders. */
  public Watch watchCommand(String agent, List<Path> folders, Predicate<Path> mayRead) {
    var key = new Object();
    List<Path> roots = Folders.outermost(folders);
    List<Path> begun =
        orUnknown(
            () -> {
              settleOnce();
              boolean whole = scan(roots, mayRead);
              running.put(
                  key,
                  new Running(
                      agent,
                      new TreeSet<>(),
                      CommandMarker.set(
                          log,
                          agent,
                          roots.stream()
                              .flatMap(root -> Stream.ofNullable(baselines.get(root)))
                              .toList())));
              return whole ? List.of() : null;
            });
    return () ->
        orUnknown(
            () -> {
              Running command = running.get(key);
              if (command == null) {
                return null;
              }
              try {
                return scan(roots, mayRead) && begun != null ? List.copyOf(command.changed) : null;
              } finally {
                running.remove(key);
                command.removeMarker.run();
              }
            });
  }

  private void settleOnce() throws IOException {
    if (!settled) {
      settled = true;
      CommandMarker.settle(log);
    }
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
  private boolean scan(List<Path> roots, Predicate<Path> mayRead) throws IOException {
    for (Path root : roots) {
      if (!tooLarge.contains(root)) {
        scan(root, mayRead);
      }
    }
    return roots.stream().noneMatch(tooLarge::contains);
  }

  private void scan(Path root, Predicate<Path> mayRead) throws IOException {
    long began = System.currentTimeMillis();
    boolean first = !baselines.containsKey(root);
    Baseline baseline =
        first ? new Baseline(root, log.newFile(".baseline")) : requireNonNull(baselines.get(root));
    Baseline.Difference difference = baseline.compare();
    if (difference == null) {
      tooLarge.add(root);
      baselines.remove(root);
      return;
    }
    long since = requireNonNullElse(scannedAt.put(root, began), began);
    Set<Object> inodes = difference.gone().isEmpty() ? new HashSet<>() : baseline.inodes();
    for (Walk.Found found : difference.changed()) {
      Path file = found.path();
      if (!beingEdited.contains(file) && own.stream().noneMatch(file::startsWith)) {
        Version version =
            keepsCopies && log.packedBytes() < MAX_COPIED_BYTES && mayRead.test(file)
                ? log.keep(file, found.attributes(), this::holdsNoKey)
                : ChangeLog.NOT_KEPT;
        if (!first) {
          attribute(file, baseline.before(found, since, inodes), version);
        }
        baseline.set(file, Baseline.Known.of(found.attributes(), version));
      }
    }
    for (Path gone : difference.gone()) {
      if (Baseline.isDeleted(gone)) {
        attribute(gone, baseline.versionOf(gone), null);
      }
      baseline.set(gone, null);
    }
    log.flush();
    baseline.save();
    baselines.put(root, baseline);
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
