package dev.deputy.batchrun;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.batch.Batch;
import dev.deputy.spi.Documents;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Row;
import dev.deputy.stored.Step.Kind;
import dev.deputy.tables.CsvFile;
import dev.deputy.tables.Header;
import dev.deputy.tables.Table;
import dev.deputy.tools.files.DocumentModule;
import dev.deputy.tools.files.Encoding;
import dev.deputy.tools.files.FileKind;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A batch's rows, from a private copy of a CSV file or a workbook's sheet. */
record RowFile(CsvFile csv, Header header) {
  /** One row's values, and why it cannot run if it cannot. */
  record Values(ObjectNode values, String fault) {}

  /** Writes the copy, and finds the row that has the task's columns. */
  static RowFile of(
      Path file,
      @Nullable String sheet,
      Path copy,
      List<String> wanted,
      Batch.Layout layout,
      Consumer<String> notices)
      throws IOException {
    Long headerRow = layout.headerRow();
    CsvFile csv;
    if (FileKind.of(file) == FileKind.TEXT) {
      try (OutputStream to = Files.newOutputStream(copy)) {
        Files.copy(file, to);
      }
      Charset charset =
          layout.encoding() != null
              ? Encoding.named(layout.encoding())
              : Encoding.of(file, "Give --encoding");
      if (layout.encoding() == null && !charset.name().startsWith("UTF")) {
        notices.accept(
            file + " is read as " + charset + ". If letters look wrong, give --encoding.");
      }
      csv =
          layout.separator() != null
              ? new CsvFile(copy, charset, layout.separator())
              : CsvFile.of(copy, charset, wanted, headerRow);
    } else {
      copySheet(file, sheet, copy, notices);
      csv = new CsvFile(copy, UTF_8, ',');
    }
    List<Row> sample = csv.sample(headerRow);
    Header header = Header.find(sample, wanted, headerRow);
    if (header == null) {
      throw new DeputyException(
          file
              + sample.stream()
                  .filter(row -> Header.filled(row) > 0)
                  .max(Comparator.comparingInt(Header::filled))
                  .map(
                      widest ->
                          " has no header with "
                              + String.join(", ", wanted)
                              + ". Its columns seem to be: "
                              + Text.line(String.join(", ", Header.texts(widest)), 400)
                              + ". If that is wrong, give --separator, --header-row or --encoding.")
                  .orElse(" has no rows."));
    }
    for (String name : wanted) {
      if (header.names().stream().filter(cell -> Header.isSame(cell, name)).count() > 1) {
        throw new DeputyException(
            file + " has several columns named " + name + ". Rename all but one.");
      }
    }
    if (headerRow == null
        && (!header.named()
            || sample.stream()
                .anyMatch(row -> row.number() < header.row() && Header.filled(row) > 0))) {
      notices.accept(
          file
              + (header.named()
                  ? ": the header is taken to be \""
                      + Text.line(String.join(", ", header.names()), 80)
                      + "\". What stands above it is left out."
                  : " seems to have no header.")
              + " If that is wrong, give --header-row or --separator.");
    }
    return new RowFile(csv, header);
  }

  /** Each row on the line of its own number, so that messages and --header-row fit the sheet. */
  private static void copySheet(
      Path file, @Nullable String sheet, Path copy, Consumer<String> notices) throws IOException {
    Documents documents = DocumentModule.neededBy(file);
    var table =
        new Table(
            sheets -> {
              if (FileKind.of(file) != FileKind.OFFICE || !documents.workbook(file, sheets)) {
                throw new DeputyException(file + " is not CSV, JSONL or a workbook.");
              }
            },
            sheet,
            null);
    List<Long> leftOut = new ArrayList<>();
    try (Writer text = Files.newBufferedWriter(copy);
        CsvWriter out = CsvWriter.builder().bufferSize(0).build(text)) {
      table.copyTo(
          file.toString(),
          new Sheets() {
            private long written;
            private List<String> above = List.of();

            @Override
            public boolean sheet(String name, boolean hidden) {
              return true;
            }

            @Override
            public boolean row(Row row) throws IOException {
              if (row.hidden()
                  || row.cells().stream()
                              .filter(cell -> cell.struck() && !cell.text().isEmpty())
                              .count()
                          * 2
                      > Header.filled(row)) {
                return leftOut.add(row.number());
              }
              text.write("\n".repeat((int) Math.max(0, row.number() - written - 1)));
              written = row.number();
              List<String> earlier = above;
              above =
                  IntStream.range(0, row.cells().size())
                      .mapToObj(
                          i ->
                              row.cells().get(i).kind() == Kind.MERGED_UP && i < earlier.size()
                                  ? earlier.get(i)
                                  : row.cells().get(i).struck()
                                      ? row.cells().get(i).shown()
                                      : row.cells().get(i).text())
                      .toList();
              out.writeRecord(above);
              return true;
            }
          });
    }
    if (!table.choice().isEmpty()) {
      notices.accept(file + ": " + table.choice());
    }
    if (!leftOut.isEmpty()) {
      notices.accept(
          file
              + ": "
              + Text.count(leftOut.size(), "hidden or struck-out row")
              + " left out: "
              + Text.line(leftOut.toString().replaceAll("[\\[\\]]", ""), 200));
    }
  }

  char separator() {
    return csv.separator();
  }

  /** Whether its numbers have a decimal comma, as the output's then should. */
  boolean hasDecimalCommas() throws IOException {
    return csv.separator() != ','
        && csv.sample(null).stream()
            .flatMap(row -> Header.texts(row).stream())
            .anyMatch(cell -> cell.matches("-?[\\d\\h.]*\\d,\\d\\d?(\\h\\D+)?"));
  }

  Stream<Values> stream() throws IOException {
    List<String> names = header.distinctNames();
    return csv.rows()
        .filter(
            row ->
                row.number() > header.row()
                    && Header.filled(row) > 0
                    && !Header.texts(row).equals(header.names()))
        .map(
            row -> {
              ObjectNode values = Json.object();
              for (int i = 0; i < names.size(); i++) {
                String cell = i < row.cells().size() ? row.cells().get(i).text() : "";
                if (!header.names().get(i).isEmpty() || !cell.isEmpty()) {
                  values.put(names.get(i), cell);
                }
              }
              return new Values(
                  values,
                  header.isOverflowedBy(row)
                      ? "Line "
                          + row.number()
                          + " has more cells than the header. Put quotes round a value that holds '"
                          + csv.separator()
                          + "', or give --separator."
                      : "");
            });
  }
}
