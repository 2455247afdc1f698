package dev.deputy.journal;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The right to write one journal, where workers in several processes may take it over. Each holder
 * creates the next numbered file beside the journal, which fences off all before it.
 */
record Lease(Path journal, int number) {
  static Lease acquire(Path journal) throws IOException {
    for (int number = 1; ; number++) {
      try {
        Files.createFile(marker(journal, number));
        if (Files.exists(journal)) {
          // A write that the last holder has begun goes to the file that is no longer the journal.
          Disk.replace(journal, Files.readAllBytes(journal));
        }
        return new Lease(journal, number);
      } catch (FileAlreadyExistsException taken) {
        // The next number may be free.
      }
    }
  }

  private static Path marker(Path journal, int number) {
    return journal.resolveSibling(Disk.name(journal) + ".lease" + number);
  }

  boolean isLost() {
    return Files.exists(marker(journal, number + 1));
  }

  void check() {
    if (isLost()) {
      throw new DeputyException(
          "Another worker has taken over " + journal + ", so this one can record nothing more.");
    }
  }
}
