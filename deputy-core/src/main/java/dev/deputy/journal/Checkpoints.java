package dev.deputy.journal;

import dev.deputy.event.Checkpoint;
import dev.deputy.model.Message;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** The history as it stood before each of the user's latest prompts. */
public final class Checkpoints {
  private static final int KEPT = 100;

  /**
   * @param context the standing facts that those messages hold
   */
  record Saved(Checkpoint checkpoint, List<Message> messages, Map<String, String> context) {}

  private final Deque<Saved> saved = new ArrayDeque<>();

  void add(Saved next) {
    saved.add(next);
    if (saved.size() > KEPT) {
      saved.remove();
    }
  }

  /** Forgets this one and all after it. */
  Saved takeBackTo(long micros) {
    Saved last = saved.removeLast();
    return last.checkpoint.micros() == micros ? last : takeBackTo(micros);
  }

  /** The oldest first. */
  public List<Checkpoint> list() {
    return saved.stream().map(Saved::checkpoint).toList();
  }
}
