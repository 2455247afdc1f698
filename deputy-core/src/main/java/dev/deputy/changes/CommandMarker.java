package dev.deputy.changes;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.util.Walk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import tools.jackson.databind.JsonNode;

/**
 * A file that says which agent's command is running, and by its time how long it has been. If a
 * crash leaves it, what changed in that span is the command's.
 */
record CommandMarker(String agent, long pid, long began, List<String> baselines) {
  private static final String ENDING = ".running";
  private static final Duration BEAT = Duration.ofMillis(250);

  /** A command outlives Deputy by half a second at most. */
  private static final Duration AFTERLIFE = Duration.ofMillis(1500);

  /** Writes one, and keeps it fresh until the result is run. */
  static Runnable set(ChangeLog log, String agent, List<Baseline> baselines) throws IOException {
    var marker =
        new CommandMarker(
            agent,
            ProcessHandle.current().pid(),
            System.currentTimeMillis(),
            baselines.stream().map(baseline -> Disk.name(baseline.file)).toList());
    File file = Files.writeString(log.newFile(ENDING), Json.write(marker)).toFile();
    Thread beat =
        Thread.startVirtualThread(
            new FutureTask<>(
                () -> {
                  do {
                    Thread.sleep(BEAT);
                  } while (file.setLastModified(System.currentTimeMillis()));
                  return true;
                }));
    return () -> {
      file.delete();
      beat.interrupt();
    };
  }

  /** Records the changes of the commands that died with their process. */
  static void settle(ChangeLog log) throws IOException {
    Map<Path, CommandMarker> dead = new TreeMap<>();
    for (Path file : log.files(ENDING)) {
      JsonNode json = Json.parseOrMissing(Files.readString(file));
      if (json.isObject()
          && (!isRunning(json.path("pid").asLong(0))
              || file.toFile().lastModified() < System.currentTimeMillis() - 60_000)) {
        dead.put(file, Json.read(json, CommandMarker.class));
      }
    }
    for (var entry : dead.entrySet()) {
      CommandMarker marker = entry.getValue();
      boolean overlaps =
          dead.values().stream()
              .anyMatch(other -> other.pid == marker.pid && !other.agent.equals(marker.agent));
      for (String name : marker.baselines) {
        marker.record(
            Baseline.load(entry.getKey().resolveSibling(name)),
            entry.getKey().toFile().lastModified() + AFTERLIFE.toMillis(),
            overlaps ? ChangeLog.Evidence.OVERLAP : ChangeLog.Evidence.BEGUN,
            log);
      }
      Files.deleteIfExists(entry.getKey());
    }
  }

  /** A process that nobody has reaped has no program any more. */
  private static boolean isRunning(long pid) {
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  private void record(Baseline baseline, long ended, ChangeLog.Evidence evidence, ChangeLog log)
      throws IOException {
    Baseline.Difference difference = baseline.compare();
    if (difference == null) {
      return;
    }
    for (Walk.Found found : difference.changed()) {
      if (!log.holds(found.path())
          && ((FileTime) Files.getAttribute(found.path(), "unix:ctime", NOFOLLOW_LINKS)).toMillis()
              <= ended) {
        log.add(
            agent,
            found.path(),
            baseline.before(found, began, Set.of()),
            ChangeLog.NOT_KEPT,
            evidence,
            began * 1000 + 999);
      }
    }
    for (Path gone : difference.gone()) {
      if (Baseline.isDeleted(gone)) {
        log.add(agent, gone, baseline.versionOf(gone), null, evidence, began * 1000 + 999);
      }
    }
  }
}
