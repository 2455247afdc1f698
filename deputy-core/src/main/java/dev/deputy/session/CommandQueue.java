package dev.deputy.session;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The way to a session's owner thread, which takes one command at a time and never waits for
 * anybody.
 */
final class CommandQueue {
  private final ExecutorService owner =
      Executors.newSingleThreadExecutor(
          Thread.ofVirtual()
              .name("deputy-session")
              .inheritInheritableThreadLocals(false)
              .factory());

  private volatile @Nullable Function<Command<?>, Object> handler;

  void handleWith(Function<Command<?>, Object> commands) {
    handler = commands;
  }

  /** Waits for the command's result, also through an interrupt, since that takes only a moment. */
  @SuppressWarnings("unchecked") // each command declares what its handler gives
  <R> R submit(Command<R> command) {
    try {
      return (R)
          CompletableFuture.supplyAsync(() -> requireNonNull(handler).apply(command), owner).join();
    } catch (java.util.concurrent.RejectedExecutionException e) {
      throw StoppedException.closed();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  void shutDown() {
    owner.shutdown();
  }
}
