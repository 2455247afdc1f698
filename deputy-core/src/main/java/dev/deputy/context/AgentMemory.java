package dev.deputy.context;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.base.TextFile;
import dev.deputy.tools.files.SeenFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** An agent's notes, which outlive the session. */
final class AgentMemory {
  private static final int MAX_LINES = 200;
  private static final int MAX_BYTES = 25_000;

  private AgentMemory() {}

  /**
   * Makes the folder ready and says what is in it. The index counts as read if it is shown whole.
   */
  static String brief(Path folder, SeenFiles seen) throws IOException {
    Path index = folder.resolve("MEMORY.md");
    if (!Disk.real(index).equals(index)) {
      throw new IOException(
          index + " lies behind a symbolic link. Make it a real file in a real folder.");
    }
    Files.createDirectories(folder);
    Path ignore = folder.resolveSibling(".gitignore");
    if (ignore.endsWith("agent-memory-local/.gitignore") && !Files.exists(ignore, NOFOLLOW_LINKS)) {
      Files.writeString(ignore, "*\n");
    }
    String notes = "";
    if (Files.exists(index)) {
      seen.note(index);
      notes = TextFile.read(index, 16 << 20).text().replace("\r\n", "\n").strip();
    }
    byte[] head = notes.lines().limit(MAX_LINES).collect(joining("\n")).getBytes(UTF_8);
    String shown = new String(head, 0, Math.min(head.length, MAX_BYTES), UTF_8);
    if (shown.length() < notes.length()) {
      seen.forget(index);
      shown += "\n[Cut here. Read the rest, and move detail out of MEMORY.md into other files.]";
    }
    return "Your memory is the folder "
        + folder
        + ". It outlives this session. MEMORY.md is shown to you at each start, so keep it a short index, with detail in other files there. "
        + "Before you finish, save what will still be true and useful next time, and correct what proved wrong. Save no secrets. Prefer Edit: other instances of you share the folder.\n\n"
        + (notes.isEmpty() ? "MEMORY.md is empty." : "MEMORY.md:\n" + shown);
  }
}
