package dev.deputy.temporal;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.spi.AgentTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * One session's tasks and outcomes, on the disk that all machines share.
 *
 * @param folder they are its only files
 */
record TaskFiles(Path folder) {
  /**
   * What holds for all items of one run of a batch.
   *
   * @param setup what a worker builds its {@code Deputy} from
   */
  record Terms(Path project, String fingerprint, JsonNode setup) {}

  /**
   * @param terms names its {@link Terms}
   */
  record Order(String terms, AgentTask task) {}

  static TaskFiles of(Deputy deputy, String session) {
    return new TaskFiles(deputy.sessions().find(session).folder().resolve(AgentTask.FOLDER));
  }

  /**
   * A reader sees all of it or none. It need not survive a power cut, since the batch writes it
   * again.
   */
  void write(String id, Record value) throws IOException {
    Path draft =
        Files.writeString(Disk.privateFolder(folder).resolve(Disk.randomId()), Json.write(value));
    Files.move(draft, file(id), StandardCopyOption.ATOMIC_MOVE);
  }

  <T extends Record> Optional<T> read(String id, Class<T> type) throws IOException {
    try {
      return Optional.of(Json.read(Json.parse(Files.readString(file(id))), type));
    } catch (NoSuchFileException withdrawn) {
      return Optional.empty();
    }
  }

  /**
   * Shows that its task is being worked on, to a batch that runs without Temporal. False if it was
   * withdrawn.
   */
  boolean touch(String id) {
    return file(id).toFile().setLastModified(System.currentTimeMillis()) || has(id);
  }

  boolean has(String id) {
    return Files.exists(file(id));
  }

  void remove(String id) {
    var unused = file(id).toFile().delete();
  }

  private Path file(String id) {
    if (!id.matches("[\\w-]+")) {
      throw new DeputyException("'" + Text.line(id, 60) + "' is not an id.");
    }
    return folder.resolve(id + ".json");
  }
}
