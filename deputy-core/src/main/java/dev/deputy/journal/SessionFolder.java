package dev.deputy.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.event.AgentInfo;
import dev.deputy.spi.AgentTask;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
  private final boolean hasHadWorkers;

  /** Null on a worker, which leases single journals instead. */
  private final @Nullable RandomAccessFile lock;

  private final Map<String, HookTranscript> transcripts = new ConcurrentHashMap<>();
  private final Map<String, Lease> leases = new ConcurrentHashMap<>();
  private boolean copy;

  SessionFolder(Path folder, boolean temporary) throws IOException {
    this.path = Disk.privateFolder(folder).toRealPath();
    this.temporary = temporary;
    this.hasHadWorkers = Files.exists(path.resolve(AgentTask.FOLDER));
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
      try (var unused = file) {
        HELD.remove(path);
      }
      throw e;
    }
    lock = file;
  }

  /** A worker's view of a session that is open elsewhere. */
  SessionFolder(Path folder) {
    this.path = Disk.real(folder);
    this.temporary = false;
    this.hasHadWorkers = true;
    this.lock = null;
  }

  private DeputyException inUse() {
    return new DeputyException(
        "The session " + id() + " is open elsewhere. End that run first, or add --fork-session.");
  }

  /** Whether this is a worker's view. */
  public boolean isJoined() {
    return lock == null;
  }

  /** Whether another worker has taken over that agent from this one. */
  public boolean hasLost(String agentId) {
    Lease lease = leases.get(agentId);
    return lease != null && lease.isLost();
  }

  /** Takes back the tasks that an earlier run handed out, once no worker is at one. */
  public void withdrawTasks(Runnable onWait) throws InterruptedException {
    Path tasks = path.resolve(AgentTask.FOLDER);
    Supplier<List<Long>> touched =
        () -> Disk.list(tasks).stream().map(task -> task.toFile().lastModified()).toList();
    for (List<Long> before = List.of(), now = touched.get();
        !now.equals(before);
        before = now, now = touched.get()) {
      onWait.run();
      Thread.sleep(Duration.ofSeconds(3));
    }
    Disk.list(tasks).forEach(task -> task.toFile().delete());
  }

  public SharedSpending spending(String pool) {
    return new SharedSpending(path.resolve("spent").resolve(pool));
  }

  public String id() {
    return Disk.name(path);
  }

  void copyFrom(Path original) throws IOException {
    copy = true;
    for (Path file : journals(original)) {
      Files.copy(file, path.resolve(Disk.name(file)));
    }
  }

  /** Whether it has just been copied from another session. */
  public boolean isCopy() {
    return copy;
  }

  /** Whether it is removed when the session closes. */
  public boolean isTemporary() {
    return temporary;
  }

  public Path path() {
    return path;
  }

  /** Where long output and reports go. Agents may read it. */
  public Path output() {
    return path.resolve("output");
  }

  public Path newOutputFile() {
    return output().resolve(Disk.randomId() + ".txt");
  }

  /** Keeps a text that is too long to show. */
  public Path save(String text) {
    try {
      return Files.write(newOutputFile(), text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Journal openJournal(String agentId, Clock clock) {
    if (lock != null && (agentId.equals(AgentInfo.MAIN) || !hasHadWorkers)) {
      return new Journal(journal(agentId), clock);
    }
    try {
      if (agentId.equals(AgentInfo.MAIN)) {
        return Journal.unwritten(clock);
      }
      Lease lease = Lease.acquire(journal(agentId));
      if (isJoined()) {
        leases.put(agentId, lease);
      }
      return new Journal(journal(agentId), lease, clock);
    } catch (IOException e) {
      throw new DeputyException(
          "Cannot take over " + journal(agentId) + ": " + DeputyException.describe(e), e);
    }
  }

  static List<Path> journals(Path folder) {
    return Disk.list(folder).stream().filter(file -> Disk.name(file).endsWith(".jsonl")).toList();
  }

  public Path journal(String agentId) {
    return journal(path, agentId);
  }

  static Path journal(Path folder, String agentId) {
    return folder.resolve(agentId + ".jsonl");
  }

  /** The agent's conversation so far, as a file that hooks can parse. */
  public Path transcript(String agentId) {
    try {
      return transcripts
          .computeIfAbsent(
              agentId,
              id -> new HookTranscript(journal(id), journal(path.resolve("transcripts"), id), id()))
          .update();
    } catch (IOException e) {
      throw new DeputyException(DeputyException.describe(e), e);
    }
  }

  /** The folder of the shell scripts in which SessionStart hooks export variables. */
  public Path exports() {
    return path.resolve("exports");
  }

  @Override
  public void close() {
    if (lock == null) {
      return;
    }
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
