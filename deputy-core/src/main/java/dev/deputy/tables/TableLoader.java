package dev.deputy.tables;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.spi.Sheets.Cell;
import dev.deputy.spi.Sheets.Row;
import dev.deputy.spi.SqlEngine;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts rows into a database's table, on a thread beside the one that reads them. The first rows
 * settle the types; the caller checks at the end that the rest agreed.
 */
final class TableLoader implements AutoCloseable {
  private static final int FIRST_BATCH = 2048;

  /** Few enough rows to die young, even in a small heap. */
  private static final int BATCH = 200;

  private record Marked(Row row, TableRows.Mark mark) {}

  private final SqlEngine.Database database;
  private final String table;
  private final List<Column> columns;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
  private final Map<String, String> declared = new LinkedHashMap<>();
  private List<Marked> batch = new ArrayList<>();
  private int due = FIRST_BATCH;
  private Future<?> writing = CompletableFuture.completedFuture(true);
  private SqlEngine.@Nullable Loader loader;
  private List<ColumnType> types = List.of();
  private int[] extraNumbers = {};
  private int[] units = {};

  TableLoader(SqlEngine.Database database, String table, List<Column> columns) {
    this.database = database;
    this.table = table;
    this.columns = columns;
  }

  static String quoted(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  void add(Row row, TableRows.Mark mark) throws IOException {
    batch.add(new Marked(row, mark));
    if (batch.size() == due) {
      due = BATCH;
      handOver();
    }
  }

  private void handOver() throws IOException {
    List<Marked> full = batch;
    batch = new ArrayList<>(BATCH);
    await();
    writing = thread.submit(() -> write(full));
  }

  private void await() throws IOException {
    try {
      writing.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    } catch (ExecutionException e) {
      throw new IOException(DeputyException.describe(requireNonNullElse(e.getCause(), e)), e);
    }
  }

  /** Whether the types still hold. If not, the rows must be loaded again. */
  boolean finish() throws IOException {
    handOver();
    await();
    return types.equals(columns.stream().map(Column::type).toList());
  }

  /** The table's columns, as SQL declares them. */
  String declaration() {
    return declared.entrySet().stream()
        .map(each -> quoted(each.getKey()) + " " + each.getValue())
        .collect(joining(", "));
  }

  private boolean write(List<Marked> rows) throws IOException {
    @Nullable Object[][] parsed = new Object[rows.size()][columns.size()];
    for (int at = 0; at < rows.size(); at++) {
      Marked next = rows.get(at);
      for (int i = 0; i < Math.min(columns.size(), next.row.cells().size()); i++) {
        Cell cell = next.row.cells().get(i);
        parsed[at][i] =
            next.mark.isData || next.mark == TableRows.Mark.STRUCK
                ? columns.get(i).observe(cell, next.row.number())
                : Column.parse(cell);
      }
    }
    SqlEngine.Loader into = loader == null ? create() : loader;
    loader = into;
    for (int at = 0; at < rows.size(); at++) {
      into.add(values(rows.get(at), parsed[at]));
    }
    return true;
  }

  private SqlEngine.Loader create() throws IOException {
    types = columns.stream().map(Column::type).toList();
    types.forEach(type -> declared.put(type.name(), type.sql()));
    extraNumbers =
        IntStream.range(0, types.size())
            .filter(
                i ->
                    types.get(i).hasNumbers()
                        && types.get(i).kind() == ColumnType.Kind.TEXT
                        && declared.putIfAbsent(
                                types.get(i).name() + " number", types.get(i).numberSql())
                            == null)
            .toArray();
    units =
        IntStream.range(0, types.size())
            .filter(
                i ->
                    types.get(i).hasUnits()
                        && declared.putIfAbsent(types.get(i).name() + " unit", "VARCHAR") == null)
            .toArray();
    database.execute(
        "create or replace table "
            + quoted(table)
            + " ("
            + declaration()
            + ", _row BIGINT, _mark VARCHAR)");
    return database.load(table);
  }

  private @Nullable Object[] values(Marked next, @Nullable Object[] parsed) {
    @Nullable Object[] values = new Object[declared.size() + 2];
    List<Cell> cells = next.row.cells();
    int at = 0;
    for (; at < types.size(); at++) {
      values[at] = at < cells.size() ? types.get(at).value(cells.get(at), parsed[at]) : null;
    }
    for (int place : extraNumbers) {
      values[at++] = types.get(place).number(parsed[place]);
    }
    for (int place : units) {
      values[at++] = parsed[place] instanceof Amount amount ? amount.unit() : null;
    }
    values[at++] = next.row.number();
    values[at] = next.mark == TableRows.Mark.PLAIN ? null : next.mark.word;
    return values;
  }

  /** The loader belongs to its thread, so it is closed there. */
  @Override
  public void close() throws IOException {
    try (thread) {
      writing =
          thread.submit(
              () -> {
                try (var unused = loader) {
                  return true;
                }
              });
    }
    await();
  }
}
