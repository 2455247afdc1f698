package dev.deputy.batchrun;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.spi.Documents;
import dev.deputy.tools.files.FileKind;
import dev.deputy.util.Modules;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * A table as a spreadsheet saves it.
 *
 * @param headerAt how many records, such as a title, come before the header
 */
record CsvRows(Path file, Charset charset, char separator, int headerAt, List<String> header) {
  /** One row's values, and why it cannot run if it cannot. */
  record Row(ObjectNode values, String fault) {}

  private static final int SAMPLE = 50;
  private static final Pattern PADDING = Pattern.compile("^\\h+|\\h+$");

  /** Excel's separator hint, and the code fence round a table that was copied from a chat. */
  private static final Pattern WRAPPING = Pattern.compile("sep=.?|```\\w*");

  /**
   * The header is the row that has the task's columns, and the separator is the one that splits the
   * most rows alike.
   */
  static CsvRows of(Path copy, Path file, List<String> wanted, Consumer<String> notices)
      throws IOException {
    Charset charset = charsetOf(copy, file, notices);
    CsvRows best = null;
    long bestScore = Long.MIN_VALUE;
    List<String> widest = List.of();
    for (char separator : ",;\t|".toCharArray()) {
      List<List<String>> sample = sample(copy, charset, separator);
      widest =
          Stream.concat(Stream.of(widest), sample.stream())
              .reduce((a, b) -> filled(b) > filled(a) ? b : a)
              .orElseThrow();
      int at = headerIn(sample, wanted);
      List<String> header = at < 0 ? List.of() : sample.get(at);
      long score =
          sample.stream()
                  .skip(at + 1L)
                  .filter(row -> filled(row) > 0)
                  .mapToLong(row -> overflows(row, header) ? -1 : 1)
                  .sum()
              + (filled(header) > 1 ? 1000 + filled(header) : 0);
      if (at >= 0 && score > bestScore) {
        bestScore = score;
        best = new CsvRows(copy, charset, separator, at, header);
      }
    }
    if (best == null) {
      throw new DeputyException(
          file
              + (widest.isEmpty()
                  ? " has no rows."
                  : " has no header with "
                      + String.join(", ", wanted)
                      + ". Its columns seem to be: "
                      + Text.line(String.join(", ", widest), 400)));
    }
    for (String name : wanted) {
      if (best.header.stream().filter(cell -> Item.isSame(cell, name)).count() > 1) {
        throw new DeputyException(
            file + " has several columns named " + name + ". Rename all but one.");
      }
    }
    if (best.headerAt > 0) {
      notices.accept(
          file
              + ": the header is taken to be \""
              + Text.line(String.join(", ", best.header), 80)
              + "\". What stands above it is left out.");
    }
    return best;
  }

  /**
   * The first row that has the wanted columns and is as wide as most below it, which a title is
   * not. -1 if there is none.
   */
  private static int headerIn(List<List<String>> sample, List<String> wanted) {
    List<Integer> candidates =
        IntStream.range(0, sample.size())
            .filter(
                i ->
                    filled(sample.get(i)) > 0
                        && wanted.stream()
                            .allMatch(
                                name ->
                                    sample.get(i).stream()
                                        .anyMatch(cell -> Item.isSame(cell, name))))
            .boxed()
            .toList();
    return candidates.stream()
        .filter(
            i -> {
              List<List<String>> below = sample.subList(i + 1, sample.size());
              boolean lone = filled(sample.get(i)) == 1 && wanted.isEmpty();
              return below.stream()
                          .filter(row -> overflows(row, sample.get(i)) || (lone && filled(row) > 1))
                          .count()
                      * 2
                  <= below.size();
            })
        .findFirst()
        .or(() -> candidates.stream().findFirst())
        .orElse(-1);
  }

  private static Charset charsetOf(Path copy, Path file, Consumer<String> notices)
      throws IOException {
    Charset marked;
    try (InputStream in = Files.newInputStream(copy)) {
      byte[] start = in.readNBytes(FileKind.SIGNATURE);
      if (FileKind.of(file, start) != FileKind.TEXT) {
        throw new DeputyException(file + " is not CSV or JSONL. Save it as CSV.");
      }
      marked = TextFile.charsetOf(start);
    }
    try {
      decodeWhole(copy, marked);
      return marked;
    } catch (CharacterCodingException e) {
      Charset guess =
          Modules.find(Documents.class)
              .orElseThrow(() -> new IOException(file + " is not UTF-8. Save it as UTF-8.", e))
              .encoding(copy);
      try {
        decodeWhole(copy, guess);
      } catch (CharacterCodingException mixed) {
        throw new DeputyException(
            file + " has bytes that fit no one encoding. Save it as UTF-8.", mixed);
      }
      notices.accept(
          file
              + " is not UTF-8. It is read as "
              + guess
              + "; if letters look wrong, save it as UTF-8.");
      return guess;
    }
  }

  private static void decodeWhole(Path file, Charset charset) throws IOException {
    try (Reader text = Files.newBufferedReader(file, charset)) {
      text.transferTo(Writer.nullWriter());
    }
  }

  private static List<List<String>> sample(Path file, Charset charset, char separator)
      throws IOException {
    List<List<String>> sample = new ArrayList<>();
    try (Stream<CsvRecord> records = records(file, charset, separator)) {
      records.limit(SAMPLE).forEach(record -> sample.add(cells(record)));
    } catch (CsvParseException | UncheckedIOException e) {
      /* the rows so far will do; a real fault shows when all are read */
    }
    return sample;
  }

  private static Stream<CsvRecord> records(Path file, Charset charset, char separator)
      throws IOException {
    BufferedReader text = Files.newBufferedReader(file, charset);
    text.mark(1);
    if (text.read() != '\uFEFF') {
      text.reset();
    }
    return CsvReader.builder()
        .fieldSeparator(separator)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false)
        .trimWhitespacesAroundQuotes(true)
        .ofCsvRecord(text)
        .stream()
        .filter(
            record -> !WRAPPING.matcher(record.getField(0)).matches() || filled(cells(record)) > 1);
  }

  private static List<String> cells(CsvRecord record) {
    return record.getFields().stream()
        .map(cell -> PADDING.matcher(cell.replace("\r\n", "\n")).replaceAll(""))
        .toList();
  }

  private static long filled(List<String> cells) {
    return cells.stream().filter(cell -> !cell.isEmpty()).count();
  }

  private static boolean overflows(List<String> cells, List<String> header) {
    return cells.size() > header.size() && filled(cells.subList(header.size(), cells.size())) > 0;
  }

  Stream<Row> stream() throws IOException {
    return records(file, charset, separator)
        .skip(headerAt + 1L)
        .flatMap(
            record -> {
              List<String> cells = cells(record);
              if (filled(cells) == 0 || cells.equals(header)) {
                return Stream.empty();
              }
              ObjectNode values = Json.object();
              for (int i = 0; i < header.size(); i++) {
                String cell = i < cells.size() ? cells.get(i) : "";
                if (!header.get(i).isEmpty() || !cell.isEmpty()) {
                  values.put(
                      header.get(i).isEmpty() || values.has(header.get(i))
                          ? "column " + (i + 1)
                          : header.get(i),
                      cell);
                }
              }
              return Stream.of(
                  new Row(
                      values,
                      overflows(cells, header)
                          ? "Line "
                              + record.getStartingLineNumber()
                              + " has more cells than the header. Put quotes round a value that holds '"
                              + separator
                              + "'."
                          : ""));
            });
  }
}
