package dev.deputy.batchrun;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.event.Outcome;
import dev.deputy.spi.Sheets;
import dev.deputy.tables.TypedRows;
import dev.deputy.tools.files.DocumentModule;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A batch's output. It is written anew at each run, and people make notes in it, so a version that
 * Deputy did not write is set aside first.
 */
final class OutputFile implements AutoCloseable {
  /** Gives each finished item's row, in the items' order. */
  interface Rows {
    void handTo(Taker taker) throws IOException;
  }

  /** Takes a row. */
  interface Taker {
    void take(JsonNode row) throws IOException;
  }

  private final Path path;
  private final Columns columns;
  private final Ledger ledger;
  private final Consumer<String> notices;

  /** Null for a workbook, which can only be written whole. */
  private final @Nullable Results live;

  OutputFile(Path path, Columns columns, Ledger ledger, Consumer<String> notices)
      throws IOException {
    this.path = path;
    this.columns = columns;
    this.ledger = ledger;
    this.notices = notices;
    keepIfEdited(ledger.output());
    live = is("xlsx") ? null : results(path);
    if (live != null) {
      ledger.wrote(live.stamp());
    }
  }

  /** Throws before anything is spent. */
  static void check(Path path) {
    if (Disk.name(path).matches("(?is).*\\.(xls[mb]?|ods|docx?|pdf)")) {
      throw new DeputyException("--out cannot be in that format. End it in .xlsx, .csv or .jsonl.");
    }
    if (Disk.name(path).matches("(?is).*\\.xlsx")) {
      DocumentModule.neededBy(path);
    }
  }

  private boolean is(String ending) {
    return Disk.name(path).toLowerCase(Locale.ROOT).endsWith("." + ending);
  }

  /** Not on a channel, which an interrupt would close. */
  private Results results(Path file) throws IOException {
    return new Results(new FileOutputStream(file.toFile()), is("csv") ? columns : null);
  }

  private void keepIfEdited(String ownStamp) throws IOException {
    if (path.toFile().length() > 0 && !ownStamp.equals(Item.stamp(path))) {
      notices.accept(
          path
              + " has been edited. That version is kept as "
              + Files.move(
                  path, path.resolveSibling("edited-" + Disk.randomId() + "-" + Disk.name(path))));
    }
  }

  synchronized void add(Item item, Outcome outcome) throws IOException {
    if (live != null) {
      live.add(Results.row(item, outcome));
      ledger.wrote(live.stamp());
    }
  }

  synchronized void replaceWith(Rows rows) throws IOException {
    Path draft = path.resolveSibling(".deputy-" + Disk.randomId() + ".tmp");
    try {
      if (live == null) {
        try (var out = new FileOutputStream(draft.toFile())) {
          DocumentModule.neededBy(path).writeWorkbook(sheets -> sheet(rows, sheets), out);
        }
      } else {
        try (Results sorted = results(draft)) {
          rows.handTo(sorted::add);
        }
      }
      keepIfEdited(live == null ? ledger.output() : live.stamp());
      if (Files.exists(path)) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(path));
      }
      Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
      ledger.wrote(Item.stamp(path));
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private void sheet(Rows rows, Sheets sheets) throws IOException {
    var number = new AtomicLong(1);
    sheets.sheet("Results", false);
    sheets.row(new Sheets.Row(1, columns.names().stream().map(TypedRows::heading).toList(), false));
    rows.handTo(
        row -> {
          List<JsonNode> values = columns.values(row);
          sheets.row(
              new Sheets.Row(
                  number.incrementAndGet(),
                  IntStream.range(0, values.size())
                      .mapToObj(
                          i ->
                              values.get(i).isNumber()
                                  ? Sheets.Cell.of(
                                      Columns.readable(values.get(i)), Sheets.Kind.NUMBER)
                                  : i > 0 && i <= columns.inputs().size()
                                      ? TypedRows.typed(Columns.readable(values.get(i)))
                                      : Sheets.Cell.of(Columns.readable(values.get(i))))
                      .toList(),
                  false));
        });
  }

  @Override
  public void close() throws IOException {
    if (live != null) {
      live.close();
    }
  }
}
