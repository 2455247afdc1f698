package dev.deputy.session;

import dev.deputy.journal.Entry;
import dev.deputy.journal.Journal;
import dev.deputy.journal.Transcript;
import dev.deputy.ports.AgentLog;
import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A journal and its transcript, under one lock. */
final class JournalLog implements AgentLog {
  private final Journal journal;
  private final Transcript transcript = new Transcript();
  private final UnaryOperator<String> mask;
  private final Lock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();

  /** Goes on from what the journal holds. */
  JournalLog(Journal journal, UnaryOperator<String> mask) {
    this.journal = journal;
    this.mask = mask;
    journal.replay(transcript::apply);
  }

  @Override
  public void append(Entry entry) {
    lock.lock();
    try {
      transcript.apply(entry, journal.append(entry, entry instanceof Entry.Intent));
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public <T extends @Nullable Object> T read(Function<Transcript, T> query) {
    lock.lock();
    try {
      return query.apply(transcript);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void await(Predicate<Transcript> done, Duration atMost) throws InterruptedException {
    lock.lock();
    try {
      for (long left = atMost.toNanos(); left > 0 && !done.test(transcript); ) {
        left = changed.awaitNanos(left);
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void note(String about, String text) {
    append(Entry.Mail.note(about, mask.apply(text)));
  }

  @Override
  public void tell(String section, String text) {
    lock.lock();
    try {
      String known = transcript.context().get(section);
      if (text.isEmpty() && known == null) {
        return;
      }
      Entry.Mail mail =
          Entry.Mail.context(
              section,
              text.isEmpty()
                  ? "The " + section + " given earlier no longer apply."
                  : mask.apply(text));
      if (!mail.text().equals(known)) {
        append(mail);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Frees the file descriptor. A later entry opens it again. */
  void release() {
    lock.lock();
    try {
      journal.close();
    } finally {
      lock.unlock();
    }
  }
}
