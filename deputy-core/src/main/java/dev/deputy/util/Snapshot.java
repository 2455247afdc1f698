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
  private @Nullable T value;
  private long takenAt;

  public Snapshot(Supplier<T> reader) {
    this.reader = reader;
  }

  /** A reading begun no earlier than this {@link System#nanoTime}. */
  public synchronized T since(long nanoTime) {
    if (value == null || takenAt - nanoTime < 0) {
      long now = System.nanoTime();
      value = reader.get();
      takenAt = now;
    }
    return value;
  }

  public synchronized T latest() {
    return value == null ? since(0) : value;
  }

  /** The last reading, without taking one. */
  public synchronized Optional<T> taken() {
    return Optional.ofNullable(value);
  }
}
