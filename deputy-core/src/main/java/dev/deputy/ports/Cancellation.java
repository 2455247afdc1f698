package dev.deputy.ports;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.event.Outcome;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Cuts short what one run is waiting for. Threads are interrupted only inside {@link #run}, so
 * writing the journal and delivering a report always finish. It is never reused.
 */
public final class Cancellation {
  /** Work that may block. */
  public interface Work<T, E extends Exception> {
    T get() throws E, InterruptedException;
  }

  /** Work that may block, and gives nothing. */
  public interface Step<E extends Exception> {
    void run() throws E, InterruptedException;
  }

  /** Why a run ends. */
  public record Stop(Outcome.Reason reason, String cause) {
    public static final Stop INTERRUPTED = new Stop(Outcome.Reason.STOPPED, "interrupted");

    /** The run gets no end in its journal, so it goes on when the session is resumed. */
    public static final Stop SUSPENDED = new Stop(Outcome.Reason.STOPPED, "suspended");
  }

  private static final ThreadLocal<@Nullable Cancellation> CURRENT = new ThreadLocal<>();

  private final Set<Thread> busy = new HashSet<>();
  private final Set<Thread> finishing = new HashSet<>();
  private volatile @Nullable Stop stop;
  private volatile boolean cutOff;

  /** The one that this thread's work runs under. A child that the work starts shares its fate. */
  public static @Nullable Cancellation current() {
    return CURRENT.get();
  }

  public <T, E extends Exception> T call(Work<T, E> work) throws E, InterruptedException {
    return within(busy, work);
  }

  public <E extends Exception> void run(Step<E> step) throws E, InterruptedException {
    call(
        () -> {
          step.run();
          return true;
        });
  }

  /** For work with a side effect, which a suspension lets finish. */
  public <T, E extends Exception> T finish(Work<T, E> work) throws E, InterruptedException {
    return within(finishing, work);
  }

  private <T, E extends Exception> T within(Set<Thread> threads, Work<T, E> work)
      throws E, InterruptedException {
    synchronized (this) {
      if (stop != null) {
        throw new InterruptedException();
      }
      threads.add(Thread.currentThread());
    }
    CURRENT.set(this);
    try {
      return work.get();
    } finally {
      CURRENT.remove();
      synchronized (this) {
        threads.remove(Thread.currentThread());
        Thread.interrupted();
      }
    }
  }

  /** Ends the work in hand; later work may run. */
  public synchronized void interrupt() {
    cutOff = stop != null;
    busy.forEach(Thread::interrupt);
    finishing.forEach(Thread::interrupt);
  }

  /** Ends the work in hand, and refuses more. The first cause stands. */
  public synchronized void stop(Stop why) {
    stop = requireNonNullElse(stop, why);
    if (why.equals(Stop.SUSPENDED)) {
      busy.forEach(Thread::interrupt);
    } else {
      interrupt();
    }
  }

  public @Nullable Stop stopped() {
    return stop;
  }

  public boolean isSuspended() {
    return Stop.SUSPENDED.equals(stop);
  }

  /** Whether even work that was to finish has been interrupted. */
  public boolean wasCutOff() {
    return cutOff;
  }

  /** Sets an alarm, which cancelling the result calls off. */
  public Future<?> interruptAfter(Duration delay) {
    var alarm =
        new FutureTask<>(
            () -> {
              Thread.sleep(delay);
              interrupt();
              return true;
            });
    Thread.startVirtualThread(alarm);
    return alarm;
  }
}
