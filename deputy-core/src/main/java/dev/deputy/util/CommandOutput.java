package dev.deputy.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Runs a user's helper, such as one that prints a credential. */
public final class CommandOutput {
  private CommandOutput() {}

  /** What it printed. It throws, with the command's complaint, if that is nothing. */
  public static String of(String command, Map<String, String> env, Path cwd, Duration limit)
      throws IOException, InterruptedException {
    var builder =
        new ProcessBuilder("/bin/sh", "-c", command).directory(cwd.toAbsolutePath().toFile());
    builder.environment().clear();
    builder.environment().putAll(env);
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      // A full pipe would block the command.
      var out = new FutureTask<>(process.getInputStream()::readAllBytes);
      var errors = new FutureTask<>(process.getErrorStream()::readAllBytes);
      Stream.of(out, errors).forEach(Thread.ofPlatform().daemon()::start);
      if (!process.waitFor(limit.toSeconds(), TimeUnit.SECONDS)) {
        throw new IOException("it did not end within " + limit.toSeconds() + " s");
      }
      String printed = new String(out.get(limit.toSeconds(), TimeUnit.SECONDS), UTF_8).strip();
      if (process.exitValue() != 0 || printed.isEmpty()) {
        String complaint = new String(errors.get(limit.toSeconds(), TimeUnit.SECONDS), UTF_8);
        throw new IOException(
            !complaint.isBlank()
                ? Text.line(complaint, 400)
                : process.exitValue() == 0
                    ? "it printed nothing"
                    : "exit code " + process.exitValue());
      }
      return printed;
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("its output could not be read", e);
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
