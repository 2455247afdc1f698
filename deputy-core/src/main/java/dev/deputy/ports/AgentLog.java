package dev.deputy.ports;

import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One agent's journal and the state that follows from it. Any thread may use it. */
public interface AgentLog {
  /** Writes the entry, then lets it take effect. */
  void append(Entry entry);

  <T extends @Nullable Object> T read(Function<Transcript, T> query);

  default void await(Predicate<Transcript> done) throws InterruptedException {
    await(done, Duration.ofNanos(Long.MAX_VALUE));
  }

  void await(Predicate<Transcript> done, Duration atMost) throws InterruptedException;

  /** Sends the runtime's words, which the agent must answer. */
  void note(String about, String text);

  /** Gives a standing fact, unless the agent has it already. Empty text withdraws it. */
  void tell(String section, String text);

  default boolean knows(String section) {
    return read(transcript -> transcript.context().containsKey(section));
  }
}
