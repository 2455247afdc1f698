package dev.deputy.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A session's changes on disk: one line each, and the files' versions in append-only packs. Each
 * writer has a pack of its own.
 */
public final class ChangeLog {
  private static final int FORMAT = 1;
  private static final int MAX_FILE_BYTES = 8 << 20;
  static final String UNDO = "undo";

  /**
   * A file as it was.
   *
   * @param mode its permissions, or "link", whose content is the target
   * @param pack null if no copy was kept
   */
  record Version(String mode, @Nullable String pack, long offset, int length) {}

  /** How a change is known to be its agent's. */
  enum Evidence {
    /** A file tool or a command was at it, and has not been heard of since. */
    BEGUN,
    TOOL,
    COMMAND,
    /** Other agents' commands ran at the same time. */
    OVERLAP
  }

  /** A null version stands for no file. The time is in microseconds. */
  record Change(
      int format,
      String agent,
      Path file,
      @Nullable Version before,
      @Nullable Version after,
      Evidence evidence,
      long at) {}

  /** A version in memory. */
  record Content(String mode, okio.ByteString bytes) {
    static @Nullable Content of(Path file) throws IOException {
      if (Files.isSymbolicLink(file)) {
        return new Content(
            "link", okio.ByteString.encodeUtf8(Files.readSymbolicLink(file).toString()));
      }
      if (!Files.isRegularFile(file)) {
        return null;
      }
      try (var in = new FileInputStream(file.toFile())) {
        return new Content(
            PosixFilePermissions.toString(Files.getPosixFilePermissions(file)),
            okio.ByteString.of(in.readAllBytes()));
      }
    }
  }

  static final Version NOT_KEPT = new Version("", null, 0, 0);

  private final Path folder;
  private final String pack = Disk.randomId() + ".pack";
  private long packed;
  private @Nullable OutputStream packing;

  public ChangeLog(Path sessionFolder) {
    folder = sessionFolder.resolve("changes");
  }

  long packedBytes() {
    return packed;
  }

  /** Copies the file as it is now, unless it is too large or its content is not to be kept. */
  @Nullable Version keep(Path file, Predicate<Content> mayKeep) throws IOException {
    return Files.exists(file, NOFOLLOW_LINKS)
        ? keep(file, Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS), mayKeep)
        : null;
  }

  Version keep(Path file, BasicFileAttributes attributes, Predicate<Content> mayKeep)
      throws IOException {
    Content content;
    try {
      content = attributes.size() <= MAX_FILE_BYTES ? Content.of(file) : null;
    } catch (IOException unreadable) {
      return NOT_KEPT;
    }
    return content != null && mayKeep.test(content) ? requireNonNull(keep(content)) : NOT_KEPT;
  }

  @Nullable Version keep(@Nullable Content content) throws IOException {
    if (content == null) {
      return null;
    }
    if (packing == null) {
      File target = Files.createDirectories(folder).resolve(pack).toFile();
      packing = new BufferedOutputStream(new FileOutputStream(target, true), 1 << 16);
      packed = target.length();
    }
    content.bytes.write(packing);
    packed += content.bytes.size();
    return new Version(content.mode, pack, packed - content.bytes.size(), content.bytes.size());
  }

  /** Puts the kept versions on disk. */
  void flush() throws IOException {
    try (var unused = packing) {
      packing = null;
    }
  }

  Path newFile(String ending) throws IOException {
    return Files.createDirectories(folder).resolve(Disk.randomId() + ending);
  }

  List<Path> files(String ending) {
    return Disk.list(folder).stream().filter(file -> Disk.name(file).endsWith(ending)).toList();
  }

  /** Whether the file is one of a session's own. */
  boolean holds(Path file) {
    return file.startsWith(folder.resolve("../..").normalize());
  }

  /** The time that changes bear. */
  public static long now() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  @Nullable Content load(@Nullable Version version) throws IOException {
    if (version == null) {
      return null;
    }
    try (var in =
        new RandomAccessFile(folder.resolve(requireNonNull(version.pack)).toFile(), "r")) {
      var bytes = new byte[version.length];
      in.seek(version.offset);
      in.readFully(bytes);
      return new Content(version.mode, okio.ByteString.of(bytes));
    }
  }

  void add(
      String agent, Path file, @Nullable Version before, @Nullable Version after, Evidence evidence)
      throws IOException {
    add(agent, file, before, after, evidence, now());
  }

  /** Each line starts with its line break, so that one torn by a crash spoils no other. */
  void add(
      String agent,
      Path file,
      @Nullable Version before,
      @Nullable Version after,
      Evidence evidence,
      long at)
      throws IOException {
    flush();
    try (var out =
        new FileOutputStream(Files.createDirectories(folder).resolve("log").toFile(), true)) {
      out.write(
          ("\n" + Json.write(new Change(FORMAT, agent, file, before, after, evidence, at)))
              .getBytes(UTF_8));
    }
  }

  /**
   * The changes in order. One that was only begun ends where the file's next begins, and stays open
   * if there is none.
   */
  List<Change> read() throws IOException {
    CommandMarker.settle(this);
    List<Change> changes = new ArrayList<>();
    Set<Change> finished = new HashSet<>();
    Map<Path, Change> later = new HashMap<>();
    for (Change change : lines().reversed()) {
      var beginning =
          new Change(
              FORMAT, change.agent, change.file, change.before, change.before, Evidence.BEGUN, 0);
      if (change.evidence == Evidence.BEGUN && finished.remove(beginning)) {
        continue;
      }
      if (change.evidence == Evidence.TOOL) {
        finished.add(beginning);
      }
      Change next = later.put(change.file, change);
      changes.add(
          change.evidence == Evidence.BEGUN && next != null
              ? new Change(
                  FORMAT,
                  change.agent,
                  change.file,
                  change.before,
                  next.before,
                  Evidence.COMMAND,
                  change.at)
              : change);
    }
    return changes.reversed();
  }

  private List<Change> lines() throws IOException {
    Path log = folder.resolve("log");
    List<Change> changes = new ArrayList<>();
    for (String line :
        Files.exists(log)
            ? new String(Files.readAllBytes(log), UTF_8).lines().toList()
            : List.<String>of()) {
      JsonNode json = Json.parseOrMissing(line);
      if (json.path("format").asInt(FORMAT) > FORMAT) {
        throw new DeputyException(log + " was written by a newer Deputy. Upgrade to read it.");
      }
      if (json.isObject()) {
        changes.add(Json.read(json, Change.class));
      }
    }
    return changes;
  }

  /** Leaves word for the main agent, whose picture of the files is now out of date. */
  void tellMain(String line) throws IOException {
    Files.writeString(
        folder.resolve("undone"),
        line + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  /** What the user has undone, in words; empty if nothing. */
  public String undone() {
    try {
      return folder.resolve("undone").toFile().exists()
          ? Files.readString(folder.resolve("undone")).strip()
          : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
