package dev.deputy.util;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A costly reading of the disk that many agents share. Siblings started in one turn all accept the
 * reading that the first of them takes.
 */
public final class Snapshot<T> {
  private final Supplier<T> reader;
  private final Mutex mutex = new Mutex();
  private volatile @Nullable T value;
  private long takenAt;

  public Snapshot(Supplier<T> reader) {
    this.reader = reader;
  }

  /** A reading begun no earlier than this {@link System#nanoTime}. */
  public T since(long nanoTime) {
    return mutex.hold(() -> value == null || takenAt - nanoTime < 0 ? read() : value);
  }

  public T latest() {
    T last = value;
    return last != null ? last : mutex.hold(() -> value == null ? read() : value);
  }

  /** The last reading, without taking one. */
  public Optional<T> taken() {
    return Optional.ofNullable(value);
  }

  private T read() {
    long now = System.nanoTime();
    T fresh = reader.get();
    value = fresh;
    takenAt = now;
    return fresh;
  }
}
