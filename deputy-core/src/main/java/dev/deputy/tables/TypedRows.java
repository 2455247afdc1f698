package dev.deputy.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Markup;
import dev.deputy.base.TextFile;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import dev.deputy.spi.Sheets.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The Markdown or CSV that a model wrote, as sheets in which numbers are numbers and dates are
 * dates.
 */
public record TypedRows(String content) implements Sheets.Source {
  private static final Pattern RULE =
      Pattern.compile("\\s*\\|?(\\s*:?-+:?\\s*\\|)*\\s*:?-+:?\\s*\\|?\\s*");
  private static final int MAX_DIGITS = 15;

  @Override
  public void handTo(Sheets sheets) throws IOException {
    List<String> lines = TextFile.unmarked(content).lines().toList();
    if (lines.stream()
        .anyMatch(
            line -> line.contains("|") && (RULE.matcher(line).matches() || line.startsWith("|")))) {
      markdown(lines, sheets);
      return;
    }
    Path copy = Files.createTempFile("deputy-rows", ".csv");
    try (Stream<Row> rows =
        CsvFile.of(Files.writeString(copy, content), UTF_8, List.of(), null).rows()) {
      sheets.sheet("Sheet1", false);
      table(rows.map(Header::texts).toList(), 1, sheets);
    } catch (CsvParseException e) {
      throw new DeputyException("The content" + CsvFile.fault(e), e);
    } finally {
      Files.delete(copy);
    }
  }

  /** Each heading with something below it starts a sheet. */
  private static void markdown(List<String> lines, Sheets sheets) throws IOException {
    List<String> headings = new ArrayList<>();
    long row = 0;
    for (int at = 0; at < lines.size(); at++) {
      String line = lines.get(at).strip();
      if (line.matches("#{1,6} .*")) {
        headings.add(plain(line.replaceFirst("#+ ", "")));
        continue;
      }
      if (line.isEmpty() || line.startsWith("```") || RULE.matcher(line).matches()) {
        continue;
      }
      if (row == 0 || !headings.isEmpty()) {
        sheets.sheet(headings.isEmpty() ? "Sheet1" : headings.getLast(), false);
        row = 1;
        // The sheet's name may be cut, and only the last heading gives it.
        for (String heading :
            headings.size() == 1 && headings.getFirst().matches("[^\\\\/?*:\\[\\]]{1,31}")
                ? List.<String>of()
                : headings) {
          sheets.row(new Row(row++, List.of(heading(heading)), false));
        }
        headings.clear();
      }
      List<List<String>> table = new ArrayList<>();
      boolean ruled =
          at + 1 < lines.size()
              && lines.get(at + 1).contains("|")
              && RULE.matcher(lines.get(at + 1)).matches();
      for (;
          at < lines.size() && lines.get(at).contains("|") && (ruled || line.startsWith("|"));
          at++) {
        if (table.size() != 1 || !RULE.matcher(lines.get(at)).matches()) {
          table.add(Markup.cells(lines.get(at)).stream().map(TypedRows::plain).toList());
        }
      }
      if (table.isEmpty()) {
        sheets.row(new Row(row++, List.of(Cell.of(plain(line))), false));
      } else {
        table(table, row, sheets);
        row += table.size() + 1;
        at--;
      }
    }
    for (String heading : headings) {
      sheets.row(new Row(row++, List.of(heading(heading)), false));
    }
  }

  private static String plain(String markdown) {
    return markdown.replaceAll("(\\*\\*|`)(\\S.*?)\\1", "$2").replaceAll("<br ?/?>", "\n").strip();
  }

  public static Cell heading(String text) {
    return new Cell(text, Sheets.Kind.TEXT, false, Sheets.HEADING);
  }

  private static void table(List<List<String>> rows, long first, Sheets sheets) throws IOException {
    List<Column> columns =
        Stream.generate(() -> new Column(""))
            .limit(rows.stream().mapToInt(List::size).max().orElse(0))
            .toList();
    boolean headed =
        rows.size() > 1
            && rows.getFirst().stream()
                .noneMatch(text -> Amount.parse(text) != null && !text.matches("\\d{4}"));
    rows.stream()
        .skip(headed ? 1 : 0)
        .forEach(
            row ->
                IntStream.range(0, row.size())
                    .forEach(i -> columns.get(i).observe(Cell.of(row.get(i)), 0)));
    for (int at = 0; at < rows.size(); at++) {
      List<String> row = rows.get(at);
      boolean header = headed && at == 0;
      sheets.row(
          new Row(
              first + at,
              IntStream.range(0, row.size())
                  .mapToObj(i -> header ? heading(row.get(i)) : typed(row.get(i), columns.get(i)))
                  .toList(),
              false));
    }
  }

  /** A value by itself. */
  public static Cell typed(String text) {
    var column = new Column("");
    column.observe(Cell.of(text), 0);
    return typed(text, column);
  }

  /** What can be read two ways stays text, and so does a telephone number. */
  private static Cell typed(String text, Column column) {
    if (text.matches("~~[^~]+~~")) {
      Cell inner = typed(text.replace("~~", ""), column);
      return new Cell(inner.text(), inner.kind(), true, "");
    }
    Amount alone = Amount.parse(text);
    Amount amount =
        alone == null || alone.grouped() == null
            ? alone
            : column.type().hasNumbers()
                ? new Amount(column.type().written(alone), alone.unit(), alone.mark(), null)
                : null;
    if (amount != null
        && amount.value().precision() <= MAX_DIGITS
        && !(amount.value().scale() == 0
            && (text.startsWith("+") || Amount.isCode(text) || column.hasCodes()))) {
      return Cell.of(
          amount.value().toPlainString()
              + (amount.unit().isEmpty() || amount.unit().equals("%")
                  ? amount.unit()
                  : " " + (text.contains("zł") ? "zł" : text.contains("€") ? "€" : amount.unit())),
          Sheets.Kind.NUMBER);
    }
    Day day = Day.parse(text);
    return day == null || day.value() == null || !day.fixed() || day.value().getYear() < 1900
        ? Cell.of(text)
        : Cell.of(day.value().toString().replace("T00:00", "").replace('T', ' '), Sheets.Kind.DATE);
  }
}
