package dev.deputy.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import dev.deputy.model.ModelException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command that prints a credential which expires. Its output is kept for a few minutes. */
final class TokenCommand {
  private static final Duration TIME_LIMIT = Duration.ofMinutes(1);

  private final String command;
  private final Host host;
  private final Lock lock = new ReentrantLock();
  private @Nullable String token;
  private long takenAt;

  TokenCommand(String command, Host host) {
    this.command = command;
    this.host = host;
  }

  String command() {
    return command;
  }

  /** Gives a new token if the one kept was taken before this {@link System#nanoTime}. */
  String since(long nanoTime) throws ModelException, InterruptedException {
    long life = host.number("CLAUDE_CODE_API_KEY_HELPER_TTL_MS", 300_000, 0) * 1_000_000L;
    lock.lockInterruptibly();
    try {
      if (token == null || takenAt - nanoTime < 0 || System.nanoTime() - takenAt >= life) {
        token = run();
        takenAt = System.nanoTime();
      }
      return token;
    } catch (IOException e) {
      throw new ModelException(
          ModelException.Kind.FATAL,
          "The command that gives the key ("
              + Text.line(command, 120)
              + ") failed: "
              + DeputyException.describe(e)
              + ". Run it yourself to see why, or set apiKeyHelper to another.");
    } finally {
      lock.unlock();
    }
  }

  private String run() throws IOException, InterruptedException {
    var builder = new ProcessBuilder("/bin/sh", "-c", command);
    builder.environment().clear();
    builder.environment().putAll(host.env());
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      // A full pipe would block the command.
      var out = new FutureTask<>(process.getInputStream()::readAllBytes);
      var errors = new FutureTask<>(process.getErrorStream()::readAllBytes);
      Stream.of(out, errors).forEach(Thread.ofPlatform().daemon()::start);
      if (!process.waitFor(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new IOException("it did not end within a minute");
      }
      String printed = new String(out.get(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS), UTF_8).strip();
      if (process.exitValue() != 0 || printed.isEmpty()) {
        String complaint = new String(errors.get(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS), UTF_8);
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
