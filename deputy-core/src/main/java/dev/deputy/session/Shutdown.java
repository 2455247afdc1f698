package dev.deputy.session;

import dev.deputy.base.Json;
import dev.deputy.ports.Cancellation;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Closes or suspends one session, once. */
final class Shutdown {
  private final CommandQueue commands;
  private final SessionThreads threads;
  private final Agent main;
  private final Intake intake;
  private final Runnable release;
  private volatile Runnable first = () -> {};
  private final AtomicBoolean closing = new AtomicBoolean();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  /**
   * @param release frees what the session holds, when nothing runs any more
   */
  Shutdown(
      CommandQueue commands, SessionThreads threads, Agent main, Intake intake, Runnable release) {
    this.commands = commands;
    this.threads = threads;
    this.main = main;
    this.intake = intake;
    this.release = release;
  }

  /** Sets what is done first, when it begins. */
  void beginWith(Runnable step) {
    first = step;
  }

  boolean hasBegun() {
    return closing.get();
  }

  /** A second caller waits for the first, so that an exit never overtakes the clean-up. */
  void run(Cancellation.Stop why, Duration grace, String reason) {
    boolean busy = main.run != null || !main.children.isEmpty();
    if (!closing.getAndSet(true)) {
      first.run();
      CompletableFuture<Void> quiet = commands.submit(new Command.Close(why));
      Runnable cleanUp = () -> cleanUp(quiet, why, grace, busy, reason);
      // One of the session's own threads, as in a listener or a tool, cannot wait for itself.
      if (threads.includeCurrent()) {
        SessionThreads.startOutside(cleanUp);
      } else {
        cleanUp.run();
      }
    }
    if (!threads.includeCurrent()) {
      closed.join();
    }
  }

  private void cleanUp(
      CompletableFuture<Void> quiet,
      Cancellation.Stop why,
      Duration grace,
      boolean wasBusy,
      String reason) {
    boolean interrupted = Thread.interrupted();
    boolean suspending = why.equals(Cancellation.Stop.SUSPENDED);
    Agent.Parts parts = main.parts();
    try {
      if (suspending
          && quiet
              .thenApply(unused -> false)
              .completeOnTimeout(true, grace.toMillis(), TimeUnit.MILLISECONDS)
              .join()) {
        commands.submit(new Command.CutOff());
      }
      quiet.join();
      parts
          .background()
          .list()
          .forEach(
              left ->
                  main.events.notice(
                      "The session ends, so its background command is killed: " + left.command()));
      parts.background().stopAll(suspending);
      if (wasBusy && main.scope.hasStartedProcesses()) {
        parts.shell().sweep();
      }
      if (intake.isOpen() && !main.scope.sessionFolder().isJoined()) {
        parts.hooks().fire("SessionEnd", reason, () -> Json.object("reason", reason));
      }
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      try {
        parts.hooks().abandonAsync();
        commands.shutDown();
        parts.toolbox().close();
        main.log.release();
        release.run();
      } finally {
        closed.complete(null);
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }
}
