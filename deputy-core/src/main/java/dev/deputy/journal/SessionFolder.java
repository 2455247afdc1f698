package dev.deputy.journal;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.event.AgentInfo;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One session's journals and saved output, held under a lock so that only one process writes them.
 */
public final class SessionFolder implements AutoCloseable {
  /**
   * Closing any descriptor of a file drops the process's lock on it, so a second open must never
   * happen.
   */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final boolean temporary;
  private final RandomAccessFile lock;
  private boolean copy;

  SessionFolder(Path folder, boolean temporary) throws IOException {
    this.path = Disk.privateFolder(folder).toRealPath();
    this.temporary = temporary;
    if (!HELD.add(path)) {
      throw inUse();
    }
    RandomAccessFile file = null;
    try {
      file = new RandomAccessFile(path.resolve("lock").toFile(), "rw");
      if (file.getChannel().tryLock() == null) {
        throw inUse();
      }
      Disk.privateFolder(output());
    } catch (IOException | DeputyException e) {
      try (var _ = file) {
        HELD.remove(path);
      }
      throw e;
    }
    lock = file;
  }

  private DeputyException inUse() {
    return new DeputyException(
        "The session " + id() + " is open elsewhere. End that run first, or add --fork-session.");
  }

  public String id() {
    return Disk.name(path);
  }

  void copyFrom(Path original) throws IOException {
    copy = true;
    for (Path file : SessionStore.journals(original)) {
      Files.copy(file, path.resolve(Disk.name(file)));
    }
  }

  /** Whether it has just been copied from another session. */
  public boolean isCopy() {
    return copy;
  }

  public Path path() {
    return path;
  }

  /** Where long output and reports go. Agents may read it. */
  public Path output() {
    return path.resolve("output");
  }

  public Path journal(String agentId) {
    return journal(path, agentId);
  }

  public static Path journal(Path folder, String agentId) {
    return folder.resolve(agentId + ".jsonl");
  }

  @Override
  public void close() {
    try (lock) {
      if (temporary) {
        Disk.deleteTree(requireNonNull(path.getParent()));
      } else if (Files.exists(path) && !Files.exists(journal(AgentInfo.MAIN))) {
        Disk.deleteTree(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      HELD.remove(path);
    }
  }
}
