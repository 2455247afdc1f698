package dev.deputy.cli.io;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Runs a clean-up if Ctrl-C or SIGTERM ends the process while this is open. */
public final class OnSignal implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread hook;

  /**
   * After the clean-up, the exit waits until this is closed, so that the result still gets printed.
   */
  public OnSignal(Runnable cleanUp) {
    this(cleanUp, true);
  }

  /** The exit follows the clean-up at once. */
  public static OnSignal thenExit(Runnable cleanUp) {
    return new OnSignal(cleanUp, false);
  }

  private OnSignal(Runnable cleanUp, boolean waits) {
    hook =
        new Thread(
            new FutureTask<>(
                () -> {
                  Thread cleaning = Thread.startVirtualThread(cleanUp);
                  return waits
                      ? closed.await(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                      : cleaning.join(PATIENCE);
                }));
    Runtime.getRuntime().addShutdownHook(hook);
  }

  @Override
  public void close() {
    closed.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException exiting) {
      // The signal's exit code must stand, so this thread never gets to set another.
      while (true) {
        LockSupport.park();
      }
    }
  }
}
