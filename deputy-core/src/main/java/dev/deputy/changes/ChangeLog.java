package dev.deputy.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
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
    /** A file tool was about to make it, and has not been heard of since. */
    BEGUN,
    TOOL,
    COMMAND,
    /** Other agents' commands ran at the same time. */
    OVERLAP
  }

  /** A null version stands for no file. */
  record Change(
      int format,
      String agent,
      Path file,
      @Nullable Version before,
      @Nullable Version after,
      Evidence evidence) {}

  /** A version in memory. */
  record Content(String mode, okio.ByteString bytes) {
    static @Nullable Content of(Path file) throws IOException {
      if (Files.isSymbolicLink(file)) {
        return new Content(
            "link", okio.ByteString.encodeUtf8(Files.readSymbolicLink(file).toString()));
      }
      return Files.exists(file)
          ? new Content(
              PosixFilePermissions.toString(Files.getPosixFilePermissions(file)),
              okio.ByteString.of(Files.readAllBytes(file)))
          : null;
    }
  }

  static final Version NOT_KEPT = new Version("", null, 0, 0);

  private final Path folder;
  private final String pack = Disk.randomId() + ".pack";
  private long packed;

  public ChangeLog(Path sessionFolder) {
    folder = sessionFolder.resolve("changes");
  }

  long packedBytes() {
    return packed;
  }

  /** Copies the file as it is now, unless it is too large or its content is not to be kept. */
  @Nullable Version keep(Path file, Predicate<Content> mayKeep) throws IOException {
    if (!Files.exists(file, NOFOLLOW_LINKS)) {
      return null;
    }
    boolean fits =
        Files.isSymbolicLink(file)
            || (Files.isRegularFile(file)
                && Files.isReadable(file)
                && Files.size(file) <= MAX_FILE_BYTES);
    Content content = fits ? Content.of(file) : null;
    return content != null && mayKeep.test(content) ? keep(content) : NOT_KEPT;
  }

  @Nullable Version keep(@Nullable Content content) throws IOException {
    if (content == null) {
      return null;
    }
    File target = (packed == 0 ? Files.createDirectories(folder) : folder).resolve(pack).toFile();
    try (var out = new FileOutputStream(target, true)) {
      long offset = target.length();
      content.bytes.write(out);
      packed = offset + content.bytes.size();
      return new Version(content.mode, pack, offset, content.bytes.size());
    }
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

  /** Each line starts with its line break, so that one torn by a crash spoils no other. */
  void add(
      String agent, Path file, @Nullable Version before, @Nullable Version after, Evidence evidence)
      throws IOException {
    try (var out =
        new FileOutputStream(Files.createDirectories(folder).resolve("log").toFile(), true)) {
      out.write(
          ("\n" + Json.write(new Change(FORMAT, agent, file, before, after, evidence)))
              .getBytes(UTF_8));
    }
  }

  List<Change> read() throws IOException {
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
