package dev.deputy.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.changes.ChangeLog;
import dev.deputy.changes.Reversal;
import dev.deputy.event.AgentInfo;
import dev.deputy.permission.OtherSessions;
import dev.deputy.stored.AgentChanges;
import dev.deputy.stored.AgentRecord;
import dev.deputy.stored.SessionSummary;
import dev.deputy.stored.Sessions;
import dev.deputy.stored.Step;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sessions kept under one folder. With no folder, sessions last only until they are closed. */
public record SessionStore(@Nullable Path root) implements Sessions {

  private static final String NO_PROMPT = "(agents run by a program or a batch)";

  /** Starts a session, perhaps as a copy of another. */
  public SessionFolder create(String id, @Nullable SessionSummary original, boolean keep) {
    if (!isId(id)) {
      throw new DeputyException(
          "'" + id + "' is not a session id. Give a UUID, such as " + Disk.randomUuid() + ".");
    }
    try {
      boolean temporary = root == null || !keep;
      Path path =
          (root == null || !keep ? Files.createTempDirectory(OtherSessions.TEMPORARY_PREFIX) : root)
              .resolve(id);
      if (Files.exists(path)) {
        throw new DeputyException(
            "The session " + id + " already exists. Use --resume to go on with it.");
      }
      var folder = new SessionFolder(path, temporary);
      if (original != null) {
        folder.copyFrom(original.folder());
      }
      return folder;
    } catch (IOException e) {
      throw new DeputyException(
          "Cannot start a session: "
              + DeputyException.describe(e)
              + ". Set DEPUTY_HOME to a folder that you can write.",
          e);
    }
  }

  public SessionFolder open(SessionSummary session) {
    return open(session.folder());
  }

  private static SessionFolder open(Path folder) {
    try {
      return new SessionFolder(folder, false);
    } catch (IOException e) {
      throw new DeputyException("Cannot open the session: " + DeputyException.describe(e), e);
    }
  }

  @Override
  public Stream<SessionSummary> list(@Nullable Path cwd) {
    Map<Path, Long> modified = new HashMap<>();
    folders()
        .forEach(
            folder ->
                modified.put(
                    folder, SessionFolder.journal(folder, AgentInfo.MAIN).toFile().lastModified()));
    return modified.entrySet().stream()
        .sorted(Map.Entry.<Path, Long>comparingByValue().reversed())
        .flatMap(entry -> summary(entry.getKey(), entry.getValue()).stream())
        .filter(session -> cwd == null || session.cwd().equals(cwd));
  }

  /** Opens the session of exactly this id, or starts it. */
  public SessionFolder openOrCreate(String id, boolean keep) {
    Path path = root == null || !keep ? null : root.resolve(id);
    return path != null
            && path.getParent() != null
            && path.getParent().equals(root)
            && Files.isDirectory(path)
        ? open(path)
        : create(id, null, keep);
  }

  /** The session of exactly this id. */
  public SessionSummary get(String id) {
    return (root == null || !isId(id)
            ? Optional.<SessionSummary>empty()
            : summary(root.resolve(id)))
        .orElseThrow(
            () -> new DeputyException("No session has the id '" + id + "'. Give the whole id."));
  }

  /** Opens a session for a worker, beside the process that holds it. */
  public SessionFolder join(String id) {
    return new SessionFolder(get(id).folder());
  }

  private static boolean isId(String id) {
    return id.length() == 36 && id.chars().allMatch(c -> c == '-' || HexFormat.isHexDigit(c));
  }

  @Override
  public Optional<AgentRecord> read(Path folder) {
    return SessionRecord.read(folder);
  }

  @Override
  public AgentChanges changes(Path folder, Path cwd) {
    return new Reversal(
        new ChangeLog(folder),
        read(folder)
            .orElseThrow(() -> new DeputyException("Nothing has happened in this session yet.")),
        cwd);
  }

  @Override
  public void readSteps(Path journal, Consumer<Step> steps) {
    Steps.read(journal, steps);
  }

  @Override
  public SessionSummary find(String prefix) {
    List<SessionSummary> found =
        folders().stream()
            .filter(folder -> Disk.name(folder).startsWith(prefix))
            .flatMap(folder -> summary(folder).stream())
            .toList();
    if (found.size() != 1) {
      throw new DeputyException(
          (found.isEmpty() ? "No session has" : "Several sessions have")
              + " an id that starts with '"
              + prefix
              + "'. See deputy sessions.");
    }
    return found.getFirst();
  }

  @Override
  public void remove(SessionSummary session) {
    try (SessionFolder held = open(session)) {
      Disk.deleteTree(held.path());
    } catch (IOException e) {
      throw new DeputyException("Cannot remove the session: " + DeputyException.describe(e), e);
    }
  }

  /** Removes the sessions last used before this moment, except those that are open. */
  public void removeBefore(Instant cutoff) {
    for (Path folder : folders()) {
      try {
        if (SessionFolder.journal(folder, AgentInfo.MAIN).toFile().lastModified()
            < cutoff.toEpochMilli()) {
          summary(folder).ifPresent(this::remove);
        }
      } catch (DeputyException inUse) {
        /* it goes another time */
      }
    }
  }

  private List<Path> folders() {
    return root == null ? List.of() : Disk.list(root);
  }

  private static Optional<SessionSummary> summary(Path folder) {
    return summary(folder, SessionFolder.journal(folder, AgentInfo.MAIN).toFile().lastModified());
  }

  /**
   * The journal's first lines hold whole prompts, so what a listing needs of them is kept beside
   * it.
   */
  private static Optional<SessionSummary> summary(Path folder, long modified) {
    File label = new File(folder.toFile(), "label");
    String[] lines;
    try (var in = new FileInputStream(label)) {
      lines = new String(in.readAllBytes(), UTF_8).split("\0", -1);
    } catch (IOException none) {
      lines = new String[0];
    }
    if (lines.length == 3 && modified != 0) {
      return Optional.of(
          new SessionSummary(
              Disk.name(folder),
              folder,
              Path.of(lines[0]),
              Instant.ofEpochMilli(modified),
              lines[1]));
    }
    Optional<SessionSummary> read = fromJournal(folder, modified);
    if (read.isPresent() && !read.get().title().equals(NO_PROMPT)) {
      label(folder, read.get().cwd(), read.get().title());
    }
    return read;
  }

  /** Notes a session's project and first prompt for listings, unless it has a label. */
  public static void label(Path folder, Path cwd, String prompt) {
    try {
      Files.write(
          folder.resolve("label"),
          (cwd + "\0" + Text.line(prompt, 80) + "\0").getBytes(UTF_8),
          StandardOpenOption.CREATE_NEW);
    } catch (IOException labelledOrReadOnly) {
      /* a listing can read the journal instead */
    }
  }

  private static Optional<SessionSummary> fromJournal(Path folder, long modified) {
    Path main = SessionFolder.journal(folder, AgentInfo.MAIN);
    List<Entry> head = new ArrayList<>();
    try {
      Journal.read(main, 8, (entry, unused) -> head.add(entry));
    } catch (DeputyException unreadable) {
      /* opening the session will say why */
    }
    if (head.isEmpty() || !(head.getFirst() instanceof Entry.Start start)) {
      return Optional.empty();
    }
    String title =
        head.stream()
            .flatMap(
                entry ->
                    entry instanceof Entry.Mail mail && mail.kind() == Entry.Mail.Kind.PROMPT
                        ? Stream.of(mail.text())
                        : Stream.empty())
            .findFirst()
            .orElse(NO_PROMPT);
    return Optional.of(
        new SessionSummary(
            Disk.name(folder),
            folder,
            start.cwd(),
            Instant.ofEpochMilli(modified),
            Text.line(title, 80)));
  }
}
