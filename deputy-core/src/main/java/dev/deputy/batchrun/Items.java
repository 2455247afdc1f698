package dev.deputy.batchrun;

import de.siegmar.fastcsv.reader.CsvParseException;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.batch.Batch;
import dev.deputy.tables.CsvFile;
import dev.deputy.tables.Header;
import dev.deputy.util.Glob;
import dev.deputy.util.Walk;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A batch's items, read afresh for each pass so that they are never all in memory. */
final class Items implements AutoCloseable {
  /** What Office, LibreOffice, Finder and Explorer leave beside people's files. */
  private static final Pattern LITTER =
      Pattern.compile(
          "(?is)(~\\$|\\._|\\.~lock\\.).*|~.*\\.tmp|\\.DS_Store|Thumbs\\.db|desktop\\.ini");

  private final Batch batch;
  private final Path cwd;
  private final List<Path> files;
  private final @Nullable Path rows;
  private final @Nullable RowFile csv;

  /** The rows as they were at the start, since their file may be saved again meanwhile. */
  private final Path copy;

  private final Consumer<String> notices;

  Items(Batch batch, Path cwd, Consumer<String> notices) throws IOException {
    this.batch = batch;
    this.cwd = cwd;
    List<String> columns = Item.columnsIn(batch.task());
    Path named = batch.rows() == null ? null : cwd.resolve(batch.rows());
    String[] fileAndSheet =
        named == null || Files.exists(named)
            ? new String[0]
            : named.toString().split("(?i)(?<=\\.(xlsx|xlsm|xls|ods))#", 2);
    rows = fileAndSheet.length == 2 ? Path.of(fileAndSheet[0]) : named;
    Path out = Disk.real(cwd.resolve(batch.out()));
    if (rows != null && Disk.real(rows).equals(out)) {
      throw new DeputyException("--out would replace the rows. Give it another name.");
    }
    if (rows == null && !columns.stream().allMatch("path"::equalsIgnoreCase)) {
      throw new DeputyException("With --files, the task can use only {{path}}.");
    }
    files =
        batch.files() == null
            ? List.of()
            : Walk.glob(cwd, inAnyCase(batch.files())).stream()
                .map(Walk.Found::path)
                .filter(
                    file ->
                        Files.isRegularFile(file)
                            && !LITTER.matcher(Disk.name(file)).matches()
                            && !file.equals(out)
                            && !file.equals(Ledger.fileFor(out)))
                .toList();
    this.notices = notices;
    copy = Files.createTempFile("deputy-rows", null);
    try {
      boolean lines = rows != null && Disk.name(rows).matches("(?i).*\\.(jsonl|ndjson)");
      if (rows != null && lines) {
        try (OutputStream to = Files.newOutputStream(copy)) {
          Files.copy(rows, to);
        }
      }
      csv =
          rows == null || lines
              ? null
              : RowFile.of(
                  rows,
                  fileAndSheet.length == 2 ? fileAndSheet[1] : null,
                  copy,
                  columns,
                  batch.layout(),
                  notices);
    } catch (IOException | RuntimeException e) {
      Files.delete(copy);
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(copy);
  }

  /** A scanner names its files .PDF. */
  private static String inAnyCase(String glob) {
    return Pattern.compile("\\.(\\w+|\\{[\\w,]+})$")
        .matcher(glob)
        .replaceAll(
            ending ->
                Glob.isLiteral(glob)
                    ? "$0"
                    : Pattern.compile("[a-zA-Z]")
                        .matcher(ending.group())
                        .replaceAll(
                            letter ->
                                "["
                                    + letter.group().toLowerCase(Locale.ROOT)
                                    + letter.group().toUpperCase(Locale.ROOT)
                                    + "]"));
  }

  Columns columns(@Nullable JsonNode schema) throws IOException {
    try (Stream<Item> all = stream()) {
      return new Columns(
          all.limit(100)
              .filter(item -> item.file() == null && item.fault().isEmpty())
              .flatMap(item -> item.values().propertyNames().stream())
              .distinct()
              .toList(),
          schema == null ? List.of() : List.copyOf(schema.path("properties").propertyNames()),
          csv == null ? ',' : csv.separator(),
          csv != null && csv.hasDecimalCommas());
    }
  }

  Stream<Item> stream() throws IOException {
    if (rows == null) {
      return files.stream()
          .map(
              file ->
                  new Item(
                      Disk.shown(cwd, file),
                      Json.tree(Disk.shown(cwd, file)),
                      Json.object("path", Disk.shown(cwd, file)),
                      file,
                      ""));
    }
    var number = new AtomicInteger();
    Map<String, Integer> copies = new HashMap<>();
    return (csv != null ? csv.stream() : jsonRows(copy))
        .map(
            row -> {
              String digest = Text.sha256(identity(row)).substring(0, 24);
              return new Item(
                  digest + "-" + copies.merge(digest, 1, Integer::sum),
                  Json.tree(number.incrementAndGet()),
                  row.values(),
                  null,
                  row.fault());
            });
  }

  private String identity(RowFile.Values row) {
    try {
      return new Item("", row.values(), row.values(), null, row.fault()).fill(batch.task());
    } catch (DeputyException cannotRun) {
      return Json.write(row.values());
    }
  }

  private static Stream<RowFile.Values> jsonRows(Path file) throws IOException {
    BufferedReader text = Files.newBufferedReader(file);
    return text.lines()
        .onClose(
            () -> {
              try {
                text.close();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .map(TextFile::unmarked)
        .filter(line -> !line.isBlank())
        .map(
            line ->
                Json.parseOrMissing(line) instanceof ObjectNode object
                    ? new RowFile.Values(object, "")
                    : new RowFile.Values(
                        Json.object("line", line), "This line is not a JSON object."));
  }

  /** Reads them all once, so that a broken file is found before anything is spent. */
  int count() throws IOException {
    try (Stream<Item> all = stream()) {
      List<String> columns = Item.columnsIn(batch.task());
      List<String> sparse = new ArrayList<>();
      int count = 0;
      for (Iterator<Item> rest = all.iterator(); rest.hasNext(); count++) {
        Item item = rest.next();
        if (sparse.size() < 10
            && item.values()
                .propertyStream()
                .anyMatch(
                    cell ->
                        "".equals(Json.text(cell.getValue()))
                            && columns.stream()
                                .anyMatch(name -> Header.isSame(name, cell.getKey())))) {
          sparse.add(item.label().asString());
        }
      }
      if (!sparse.isEmpty()) {
        notices.accept(
            rows
                + ": a column that the task uses is empty in item "
                + String.join(", ", sparse)
                + ". Such a row still runs; remove it if it is a total or a note.");
      }
      if (count == 0) {
        throw new DeputyException(
            rows == null ? "No file matches " + batch.files() + "." : rows + " has no rows.");
      }
      return count;
    } catch (CsvParseException | UncheckedIOException e) {
      throw new DeputyException(rows + CsvFile.fault(e), e);
    }
  }
}
