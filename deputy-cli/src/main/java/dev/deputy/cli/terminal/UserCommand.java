package dev.deputy.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.Deputy;
import dev.deputy.base.Text;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** {@code !command}: the user's own, so no rule applies to it. */
record UserCommand(String output, int status) {
  private static final int KEPT_CHARACTERS = 30_000;
  private static final int READ_BYTES = 8 << 20;

  static UserCommand run(String command, Deputy deputy) throws IOException, InterruptedException {
    Path file = Files.createTempFile("deputy", ".out");
    var builder =
        new ProcessBuilder("bash", "--norc", "-c", command)
            .directory(deputy.folder().toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(file.toFile());
    builder.environment().clear();
    builder.environment().putAll(deputy.commandEnvironment());
    Process process = builder.start();
    try (InputStream printed = Files.newInputStream(file)) {
      Files.delete(file);
      int status = process.waitFor();
      return new UserCommand(
          Text.ends(new String(printed.readNBytes(READ_BYTES), UTF_8), KEPT_CHARACTERS), status);
    } finally {
      Stream.concat(process.descendants(), Stream.of(process.toHandle()))
          .toList()
          .forEach(ProcessHandle::destroyForcibly);
    }
  }

  String describe() {
    return (output.stripTrailing() + (status == 0 ? "" : "\n[Exit code " + status + "]")).strip();
  }
}
