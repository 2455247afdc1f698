package dev.deputy.spi;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes databases that live in memory and reach no file or network. The deputy-sql module provides
 * it, and loads on first use.
 */
public interface SqlEngine {
  /**
   * Takes one table's rows. A value is null, text, a {@code Long}, a {@code BigDecimal}, a {@code
   * LocalDate} or a {@code LocalDateTime}.
   */
  interface Loader extends Closeable {
    void add(@Nullable Object[] values) throws IOException;
  }

  /** A query's first rows, as text. */
  record Answer(List<String> columns, List<List<String>> rows, boolean more) {}

  /** One database. */
  interface Database extends Closeable {
    /** Runs a statement that gives no rows. */
    void execute(String sql) throws IOException;

    Loader load(String table) throws IOException;

    /** It throws past the time limit, or the database's memory. */
    Answer query(String sql, int maxRows, Duration limit) throws IOException, InterruptedException;
  }

  Database open(long maxBytes) throws IOException;
}
