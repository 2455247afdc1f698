package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.event.Outcome;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Cuts short what an agent is waiting for. Threads are interrupted only inside {@link #run}, so
 * writing the journal and delivering a report always finish.
 */
final class Interrupter {
  /** Work that may block. */
  interface Work<T, E extends Exception> {
    T get() throws E, InterruptedException;
  }

  /** Why an agent must stop. */
  record Stop(Outcome.Reason reason, String cause) {}

  private final Set<Thread> busy = new HashSet<>();
  private volatile @Nullable Stop stop;

  <T, E extends Exception> T run(Work<T, E> work) throws E, InterruptedException {
    synchronized (this) {
      if (stop != null) {
        throw new InterruptedException();
      }
      busy.add(Thread.currentThread());
    }
    try {
      return work.get();
    } finally {
      synchronized (this) {
        busy.remove(Thread.currentThread());
        var _ = Thread.interrupted();
      }
    }
  }

  /** Ends the work in hand; later work may run. */
  synchronized void interrupt() {
    busy.forEach(Thread::interrupt);
  }

  /** Ends the work in hand, and refuses more. */
  synchronized void stop(Stop why) {
    stop = requireNonNullElse(stop, why);
    interrupt();
  }

  @Nullable Stop stopped() {
    return stop;
  }

  /** Sets an alarm. Interrupting the thread that it gives calls the alarm off. */
  Thread interruptAfter(Duration delay) {
    return Thread.startVirtualThread(
        new FutureTask<>(
            () -> {
              Thread.sleep(delay);
              interrupt();
              return true;
            }));
  }
}
