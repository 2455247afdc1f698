package dev.deputy.provider;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import dev.deputy.model.ModelException;
import dev.deputy.util.CommandOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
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
        token = CommandOutput.of(command, host.env(), Path.of(""), TIME_LIMIT);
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
}
