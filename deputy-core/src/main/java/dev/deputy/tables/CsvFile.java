package dev.deputy.tables;

import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.deputy.base.DeputyException;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Row;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table as a spreadsheet or a bank saves it. Its rows bear their line numbers. */
public record CsvFile(Path file, Charset charset, char separator) implements Sheets.Source {
  /** Excel's separator hint, and the code fence round a table that was copied from a chat. */
  private static final Pattern WRAPPING = Pattern.compile("sep=.?|```\\w*");

  /** With the separator that gives a header, and splits the most rows alike. */
  public static CsvFile of(
      Path file, Charset charset, List<String> wanted, @Nullable Long headerRow)
      throws IOException {
    var best = new CsvFile(file, charset, ',');
    long bestScore = Long.MIN_VALUE;
    for (char separator : ";\t,|".toCharArray()) {
      var candidate = new CsvFile(file, charset, separator);
      List<Row> sample = candidate.sample(headerRow);
      Header header = Header.find(sample, wanted, headerRow);
      long width =
          header == null ? 0 : header.names().stream().filter(name -> !name.isEmpty()).count();
      long score =
          header == null
              ? Long.MIN_VALUE / 2 + sample.stream().mapToInt(Header::filled).max().orElse(0)
              : sample.stream()
                      .filter(
                          row ->
                              row.number() >= header.row()
                                  && Header.filled(row) > 0
                                  && (width == 1 || row.cells().size() > 1))
                      .mapToLong(row -> header.isOverflowedBy(row) ? -10 : 10)
                      .sum()
                  + (width > 1 && header.named() && isClean(header) ? 5000 : 0)
                  + Math.min(width, 2);
      if (score > bestScore) {
        bestScore = score;
        best =
            width == 1
                    && separator == ';'
                    && sample.stream().noneMatch(row -> row.cells().getFirst().text().contains(","))
                ? new CsvFile(file, charset, ',')
                : candidate;
      }
    }
    return best;
  }

  /** Names that hold another separator were split at the wrong one, as at decimal commas. */
  private static boolean isClean(Header header) {
    return header.names().stream().noneMatch(name -> name.contains(";"));
  }

  public List<Row> sample(@Nullable Long headerRow) throws IOException {
    List<Row> sample = new ArrayList<>();
    try (Stream<Row> rows = rows()) {
      rows.filter(row -> headerRow == null || row.number() >= headerRow)
          .limit(Header.SAMPLE)
          .forEach(sample::add);
    } catch (CsvParseException | UncheckedIOException e) {
      /* the rows so far will do; a real fault shows when all are read */
    }
    return sample;
  }

  public Stream<Row> rows() throws IOException {
    BufferedReader text = Files.newBufferedReader(file, charset);
    try {
      text.mark(1);
      if (text.read() != '\uFEFF') {
        text.reset();
      }
    } catch (IOException e) {
      text.close();
      throw new UncheckedIOException(e);
    }
    return CsvReader.builder()
        .fieldSeparator(separator)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false)
        .trimWhitespacesAroundQuotes(true)
        .ofCsvRecord(text)
        .stream()
        .map(CsvFile::row)
        .filter(
            row ->
                Header.filled(row) > 1
                    || !WRAPPING.matcher(row.cells().getFirst().text()).matches());
  }

  private static Row row(CsvRecord record) {
    var cells = new Sheets.Cell[record.getFieldCount()];
    for (int i = 0; i < cells.length; i++) {
      String text = trimmed(record.getField(i));
      cells[i] = Sheets.Cell.of(text.indexOf('\r') < 0 ? text : text.replace("\r\n", "\n"));
    }
    return new Row(record.getStartingLineNumber(), Arrays.asList(cells), false);
  }

  /** Without padding of any kind. */
  static String trimmed(String cell) {
    int start = 0;
    int end = cell.length();
    while (start < end && isPadding(cell.charAt(start))) {
      start++;
    }
    while (end > start && isPadding(cell.charAt(end - 1))) {
      end--;
    }
    return cell.substring(start, end);
  }

  private static boolean isPadding(char c) {
    return c == ' ' || c == '\t' || (c >= 0xA0 && Character.isSpaceChar(c));
  }

  @Override
  public void handTo(Sheets sheets) throws IOException {
    try (Stream<Row> rows = sheets.sheet("", false) ? rows() : Stream.empty()) {
      for (Iterator<Row> rest = rows.iterator(); rest.hasNext() && sheets.row(rest.next()); ) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("interrupted");
        }
      }
    } catch (CsvParseException | UncheckedIOException e) {
      throw new IOException(file + fault(e), e);
    }
  }

  /** What follows the file's name in a message. */
  public static String fault(RuntimeException e) {
    return e.getCause() instanceof CharacterCodingException
        ? " has bytes that do not fit its encoding. Save it as UTF-8."
        : e instanceof CsvParseException
            ? " is not valid CSV: "
                + DeputyException.describe(requireNonNullElse(e.getCause(), e))
                + ". Check its quotes."
            : ": " + DeputyException.describe(e);
  }
}
