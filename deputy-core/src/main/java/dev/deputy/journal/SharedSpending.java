package dev.deputy.journal;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.model.Usage;
import dev.deputy.util.Mutex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * What the processes that work on one batch have spent. Each replaces a file of its own, so none
 * ever waits for another that is frozen.
 */
public record SharedSpending(Path folder) {
  private static final String PROCESS = Disk.randomId();
  private static final Mutex OWN_FILE = new Mutex();

  public void add(Usage usage) {
    Path own = folder.resolve(PROCESS + ".json");
    try {
      OWN_FILE.hold(
          () -> {
            Path draft = Disk.privateFolder(folder).resolve(PROCESS);
            Files.writeString(draft, Json.write(read(own).plus(usage)));
            return Files.move(draft, own, StandardCopyOption.ATOMIC_MOVE);
          });
    } catch (IOException e) {
      throw new DeputyException("Cannot record what was spent: " + DeputyException.describe(e), e);
    }
  }

  public Usage total() {
    return Disk.list(folder).stream()
        .filter(file -> Disk.name(file).endsWith(".json"))
        .map(SharedSpending::read)
        .reduce(Usage.NONE, Usage::plus);
  }

  private static Usage read(Path file) {
    try {
      return Files.exists(file)
          ? Json.read(Json.parse(Files.readString(file)), Usage.class)
          : Usage.NONE;
    } catch (IOException e) {
      throw new DeputyException("Cannot read what was spent: " + DeputyException.describe(e), e);
    }
  }
}
