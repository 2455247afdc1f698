package dev.deputy.ports;

import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** One run's place among the subagents that may work at once. A waiting parent holds none. */
public final class Slot {
  private final @Nullable Semaphore places;
  private boolean held;

  /** The main agent needs no place, so its semaphore is null. */
  public Slot(@Nullable Semaphore places) {
    this.places = places;
  }

  public void take() throws InterruptedException {
    if (places != null && !held) {
      places.acquire();
      held = true;
    }
  }

  public void release() {
    if (places != null && held) {
      places.release();
      held = false;
    }
  }
}
