package dev.deputy.cli.io;

import dev.deputy.Session;
import dev.deputy.base.Disk;
import java.io.IOException;
import java.nio.file.Files;

/** Pictures and documents that come with a prompt. */
public final class Attachments {
  private Attachments() {}

  /** Saves one where agents may read it, and gives the words that tell them. */
  public static String save(byte[] bytes, Session session) throws IOException {
    return "[Attached: "
        + Files.write(session.folder().resolve("output").resolve(Disk.randomId()), bytes)
        + ". Open it with Read.]";
  }
}
