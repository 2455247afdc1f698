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
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  public static ToolResult apply(String path, ToolContext context, SeenFiles seen, Editor editor)
      throws IOException {
    Path file = Disk.real(context.resolve(path));
    int stripe = Math.floorMod(file.hashCode(), LOCKS.size());
    return LOCKS
        .get(stripe)
        .hold(
            () -> {
              try (var lock =
                  new RandomAccessFile(
                      context.lockFolder().resolve(stripe + ".lock").toFile(), "rw")) {
                lock.getChannel().lock();
                boolean exists = Files.exists(file);
                if (exists
                    && !Files.getPosixFilePermissions(file)
                        .contains(PosixFilePermission.OWNER_WRITE)) {
                  return ToolResult.error(file + " is marked read-only. Nothing was changed.");
                }
                boolean current = !exists || seen.isCurrent(file);
                TextFile old = exists ? TextFile.read(file, MAX_BYTES) : null;
                String text = editor.apply(file, old);
                // A link may have been swapped while the call waited for approval.
                if (!context.mayWrite(file) || !Disk.real(file).equals(file)) {
                  return ToolResult.error(path + " now leads somewhere that you may not change.");
                }
                Disk.replace(file, old == null ? text.getBytes(UTF_8) : old.encode(text));
                if (current) {
                  seen.note(file);
                }
                return ToolResult.ok(
                        (exists ? "Updated " : "Created ") + Disk.shown(context.cwd(), file))
                    .withData(
                        Json.object(
                            "type",
                            exists ? "update" : "create",
                            "filePath",
                            file,
                            "success",
                            true));
              }
            });
  }
}
