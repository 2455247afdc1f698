package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.TextFile;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import dev.deputy.util.Mutex;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.NullNode;

/**
 * Reading, changing and saving one text file as a single step among agents, also those of other
 * processes.
 */
public final class FileChange {
  /** Gives the new text from the old, which is null for a new file. */
  public interface Editor {
    String apply(Path file, @Nullable TextFile old) throws IOException;
  }

  private static final long MAX_BYTES = 64L << 20;
  private static final List<Mutex> LOCKS = Stream.generate(Mutex::new).limit(64).toList();

  private FileChange() {}

  /** A file's new bytes, and its text before and after. */
  @SuppressWarnings("ArrayRecordComponent") // it is never compared, and a copy could be 64 MB
  record Change(byte[] content, String before, String after) {}

  /** Works out a change, and writes nothing. */
  interface Plan {
    Change of(Path file) throws IOException;
  }

  public static ToolResult apply(String path, ToolContext context, SeenFiles seen, Editor editor)
      throws IOException {
    return carryOut(path, context, seen, file -> changed(file, seen, editor));
  }

  static ToolResult carryOut(String path, ToolContext context, SeenFiles seen, Plan plan)
      throws IOException {
    Path file = Disk.real(context.resolve(path));
    int stripe = Math.floorMod(file.hashCode(), LOCKS.size());
    Path locks = context.lockFolder();
    return locked(
        locks,
        stripe,
        () -> {
          boolean exists = Files.exists(file);
          boolean current = !exists || seen.isCurrent(file);
          Change change = plan.of(file);
          // A link may have been swapped while the call waited for approval.
          if (!context.mayWrite(file) || !Disk.real(file).equals(file)) {
            return ToolResult.error(path + " now leads somewhere that you may not change.");
          }
          new InPlaceWrite(file, exists ? Files.readAllBytes(file) : null, change.content)
              .carryOut(recordOf(locks, stripe));
          if (current) {
            seen.note(file);
          }
          return ToolResult.ok((exists ? "Updated " : "Created ") + Disk.shown(context.cwd(), file))
              .withData(
                  Json.object(
                      "type",
                      exists ? "update" : "create",
                      "filePath",
                      file,
                      "success",
                      true,
                      "originalFile",
                      exists ? change.before : NullNode.getInstance(),
                      "structuredPatch",
                      Patch.between(change.before, change.after)));
        });
  }

  /** What the file would hold. It throws whatever the change would, and writes nothing. */
  static Change changed(Path file, SeenFiles seen, Editor editor) throws IOException {
    if (OfficeWrite.applies(file)) {
      throw new IOException(
          file + " is not text, so it cannot be edited. Write a new .docx or .xlsx instead.");
    }
    if (!Files.exists(file)) {
      String text = editor.apply(file, null);
      return new Change(text.getBytes(UTF_8), "", text);
    }
    // Root may write anything, so the mode is asked too.
    if (!Files.isWritable(file)
        || !PosixFilePermissions.toString(Files.getPosixFilePermissions(file)).contains("w")) {
      throw new IOException(file + " is marked read-only. Nothing was changed.");
    }
    TextFile old = textOf(file, seen);
    String text = editor.apply(file, old);
    return new Change(old.encode(text), old.text(), text);
  }

  private static TextFile textOf(Path file, SeenFiles seen) throws IOException {
    try {
      return TextFile.read(file, MAX_BYTES, seen.chosenEncoding(file));
    } catch (IOException e) {
      if (!(e.getCause() instanceof CharacterCodingException)) {
        throw e;
      }
      return TextFile.read(
          file, MAX_BYTES, seen.encodingOf(file, "Read it first, and pass encoding"));
    }
  }

  /** Mends the files that a killed process left half written. */
  public static void recover(Path locks) throws IOException {
    for (Path record : Disk.list(locks)) {
      if (Disk.name(record).matches("\\d\\d?\\.undo")) {
        locked(
            locks,
            Integer.parseInt(Disk.name(record).replace(".undo", "")) % LOCKS.size(),
            () -> true);
      }
    }
  }

  private static <T> T locked(Path locks, int stripe, Mutex.Work<T, IOException> work)
      throws IOException {
    return LOCKS
        .get(stripe)
        .hold(
            () -> {
              try (var lock =
                  new RandomAccessFile(locks.resolve(stripe + ".lock").toFile(), "rw")) {
                lock.getChannel().lock();
                InPlaceWrite.recover(recordOf(locks, stripe));
                return work.run();
              }
            });
  }

  private static Path recordOf(Path locks, int stripe) {
    return locks.resolve(stripe + ".undo");
  }
}
