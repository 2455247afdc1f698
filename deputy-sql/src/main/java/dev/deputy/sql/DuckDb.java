package dev.deputy.sql;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.spi.SqlEngine;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** DuckDB with every way out closed before the first statement. */
public final class DuckDb implements SqlEngine {
  @Override
  public Database open(long maxBytes) throws IOException {
    var settings = new Properties();
    settings.putAll(
        Map.of("autoload_known_extensions", "false", "autoinstall_known_extensions", "false"));
    try {
      var connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
      var database = new InMemory(connection, maxBytes);
      database.execute(
          "set temp_directory = ''; set memory_limit = '"
              + maxBytes
              + "B'; set enable_external_access = false; set lock_configuration = true");
      return database;
    } catch (SQLException | LinkageError e) {
      throw new IOException(
          "The SQL engine cannot start on this machine: " + DeputyException.describe(e), e);
    }
  }

  private record InMemory(DuckDBConnection connection, long maxBytes) implements Database {
    @Override
    public void execute(String sql) throws IOException {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      } catch (SQLException e) {
        throw fault(e);
      }
    }

    @Override
    public Loader load(String table) throws IOException {
      try {
        return new Appending(connection.createAppender("main", table), this);
      } catch (SQLException e) {
        throw fault(e);
      }
    }

    /** On a thread of its own, since native code ignores an interrupt. */
    @Override
    public Answer query(String sql, int maxRows, Duration limit)
        throws IOException, InterruptedException {
      try (Statement statement = connection.createStatement()) {
        // Not streamed, since the driver loses the cause of a fault in a stream.
        String bounded =
            "select * from (" + sql.replaceFirst("[;\\s]+$", "") + "\n) limit " + (maxRows + 1);
        var task = new FutureTask<>(() -> answer(statement.executeQuery(bounded), maxRows));
        Thread runner = Thread.ofPlatform().daemon().start(task);
        try {
          return task.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
          throw new IOException(
              "The query ran for over "
                  + limit.toSeconds()
                  + " s. Join on equal columns, or filter first.",
              e);
        } catch (ExecutionException e) {
          throw fault(requireNonNullElse(e.getCause(), e));
        } finally {
          while (!task.isDone()) {
            statement.cancel();
            runner.join(100);
          }
        }
      } catch (SQLException e) {
        throw fault(e);
      }
    }

    private static Answer answer(ResultSet result, int maxRows) throws SQLException {
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        columns.add(result.getMetaData().getColumnLabel(i));
      }
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        if (rows.size() == maxRows) {
          return new Answer(columns, rows, true);
        }
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= columns.size(); i++) {
          row.add(text(result.getObject(i)));
        }
        rows.add(row);
      }
      return new Answer(columns, rows, false);
    }

    private static String text(@Nullable Object value) {
      return switch (value) {
        case null -> "NULL";
        case BigDecimal exact -> exact.toPlainString();
        case Double inexact when Double.isFinite(inexact) ->
            BigDecimal.valueOf(inexact)
                .round(new MathContext(15))
                .stripTrailingZeros()
                .toPlainString();
        default -> value.toString();
      };
    }

    IOException fault(Throwable cause) {
      String message =
          String.valueOf(cause.getMessage())
              .replaceFirst("(?s)^Invalid Input Error: Attempting to execute.*?Error: ", "");
      return new IOException(
          message.contains("Out of Memory") || message.contains("failed to allocate")
              ? "The query needs over "
                  + (maxBytes >> 20)
                  + " MB of memory. Select fewer rows or columns."
              : message.contains("disabled by configuration")
                  ? "SQL reaches no file by itself. Name a table by its path in double quotes."
                  : Text.first(message, 1000),
          cause);
    }

    @Override
    public void close() throws IOException {
      try {
        connection.close();
      } catch (SQLException e) {
        throw fault(e);
      }
    }
  }

  private record Appending(DuckDBAppender appender, InMemory database) implements Loader {
    @Override
    public void add(@Nullable Object[] values) throws IOException {
      try {
        appender.beginRow();
        for (Object value : values) {
          switch (value) {
            case null -> appender.appendNull();
            case Long whole -> appender.append((long) whole);
            case BigDecimal number -> appender.append(number);
            case LocalDate date -> appender.append(date);
            case LocalDateTime moment -> appender.append(moment);
            default -> appender.append(value.toString());
          }
        }
        appender.endRow();
      } catch (SQLException e) {
        throw database.fault(e);
      }
    }

    @Override
    public void close() throws IOException {
      try (appender) {
        appender.flush(); // closing alone would swallow a fault
      } catch (SQLException e) {
        throw database.fault(e);
      }
    }
  }
}
