package dev.deputy.util;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A lock for work that blocks. On Java 21, a monitor would pin its virtual thread to a carrier
 * meanwhile.
 */
public final class Mutex {
  /** Work under the lock. */
  public interface Work<T extends @Nullable Object, E extends Exception> {
    T run() throws E;
  }

  private final Lock lock = new ReentrantLock();

  public <T extends @Nullable Object, E extends Exception> T hold(Work<T, E> work) throws E {
    lock.lock();
    try {
      return work.run();
    } finally {
      lock.unlock();
    }
  }
}
