package dev.deputy.session;

import dev.deputy.base.SessionInfo;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.project.Listeners;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One session's events. They leave in order, on a thread that only listeners can hold up. */
final class EventStream {
  /** Agents wait before their next request while this many events are undelivered. */
  private static final int BACKLOG = 1024;

  final Listeners listeners = new Listeners();

  private final SessionInfo session;
  private final Listeners projectListeners;
  private final Clock clock;
  private final SessionThreads threads;
  private final Deque<Runnable> queue = new ArrayDeque<>();
  private @Nullable Thread deliverer;
  private long sequence;

  EventStream(
      SessionInfo session, Listeners projectListeners, Clock clock, SessionThreads threads) {
    this.session = session;
    this.projectListeners = projectListeners;
    this.clock = clock;
    this.threads = threads;
  }

  synchronized Event.Header emit(AgentInfo agent, int run, Function<Event.Header, Event> make) {
    var header = new Event.Header(session, ++sequence, clock.instant(), agent, run);
    if (!listeners.isEmpty() || !projectListeners.isEmpty()) {
      Event event = make.apply(header);
      enqueue(
          () -> {
            projectListeners.tell(event);
            listeners.tell(event);
          });
    }
    return header;
  }

  /**
   * Completes when the events so far have been heard; at once for a listener, which cannot wait for
   * itself.
   */
  synchronized CompletableFuture<Void> heard() {
    var heard = new CompletableFuture<Void>();
    if (deliverer == null || isListening()) {
      heard.complete(null);
    } else {
      queue.add(() -> heard.complete(null));
    }
    return heard;
  }

  void awaitHeard() throws InterruptedException {
    try {
      heard().get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  void awaitRoom() throws InterruptedException {
    if (backlog() >= BACKLOG) {
      awaitHeard();
    }
  }

  /** Whether a listener is the caller. */
  synchronized boolean isListening() {
    return Thread.currentThread().equals(deliverer);
  }

  private synchronized int backlog() {
    return queue.size();
  }

  private void enqueue(Runnable delivery) {
    queue.add(delivery);
    if (deliverer == null) {
      deliverer = threads.start("events", this::deliver);
    }
  }

  private void deliver() {
    for (Runnable next = next(); next != null; next = next()) {
      next.run();
      Thread.interrupted(); // one listener's interrupt must not fail the next
    }
  }

  private synchronized @Nullable Runnable next() {
    Runnable next = queue.poll();
    deliverer = next == null ? null : deliverer;
    return next;
  }
}
