package dev.deputy.tables;

import dev.deputy.base.Text;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Row;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's column names, and where they stand.
 *
 * @param row the last row that is not data: the header's own, or for a table without one, the row
 *     before it begins
 * @param named whether the names are the table's own
 */
public record Header(long row, List<String> names, boolean named) {
  /** How many rows are enough to find it. */
  public static final int SAMPLE = 100;

  /** Column names match whatever their letter case, spacing and Unicode form. */
  public static boolean isSame(String name, String other) {
    return Text.key(Normalizer.normalize(name, Normalizer.Form.NFKC))
        .equals(Text.key(Normalizer.normalize(other, Normalizer.Form.NFKC)));
  }

  public static List<String> texts(Row row) {
    return row.cells().stream().map(Sheets.Cell::text).toList();
  }

  public static int filled(Row row) {
    int filled = 0;
    for (Sheets.Cell cell : row.cells()) {
      filled += cell.text().isEmpty() ? 0 : 1;
    }
    return filled;
  }

  /**
   * Null if no row has the wanted columns.
   *
   * @param given its row, if the user has said it
   */
  public static @Nullable Header find(List<Row> sample, List<String> wanted, @Nullable Long given) {
    List<Row> rows = sample.stream().filter(row -> filled(row) > 0).toList();
    List<Row> candidates =
        rows.stream()
            .filter(
                row ->
                    (given == null || row.number() == given)
                        && wanted.stream()
                            .allMatch(
                                name -> texts(row).stream().anyMatch(cell -> isSame(cell, name))))
            .toList();
    if (candidates.isEmpty() || given != null || !wanted.isEmpty()) {
      // A title may hold a wanted word, but most rows below it are wider.
      return candidates.stream()
          .map(Header::of)
          .filter(
              header ->
                  rows.stream()
                              .filter(
                                  row -> row.number() > header.row && header.isOverflowedBy(row))
                              .count()
                          * 2
                      <= rows.stream().filter(row -> row.number() > header.row).count())
          .findFirst()
          .orElse(candidates.isEmpty() ? null : of(candidates.getFirst()));
    }
    int usual =
        rows.stream()
            .collect(Collectors.groupingBy(Header::filled, TreeMap::new, Collectors.counting()))
            .descendingMap()
            .entrySet()
            .stream()
            .max(Comparator.comparingLong(each -> each.getValue() * each.getKey()))
            .orElseThrow()
            .getKey();
    List<Row> wide =
        rows.stream()
            .filter(row -> filled(row) * 5 >= usual * 3 && (filled(row) > 1 || usual == 1))
            .toList();
    Row firstData =
        wide.stream()
            .filter(row -> isData(row) && filled(row) * 5 >= usual * 4)
            .findFirst()
            .orElse(null);
    List<Row> above =
        wide.stream()
            .filter(row -> !isData(row) && (firstData == null || row.number() < firstData.number()))
            .toList();
    if (above.isEmpty()) {
      // Sums above the header look like data, but a full row of words after them tells.
      Row words =
          wide.stream()
              .limit(12)
              .filter(
                  row ->
                      filled(row) >= usual
                          && row.cells().stream().noneMatch(cell -> cell.text().matches(".*\\d.*")))
              .findFirst()
              .orElse(null);
      return words != null
          ? of(words)
          : new Header(
              wide.getFirst().number() - 1,
              IntStream.rangeClosed(
                      1, wide.stream().mapToInt(row -> row.cells().size()).max().orElse(0))
                  .mapToObj(column -> "column " + column)
                  .toList(),
              false);
    }
    int widest = above.stream().mapToInt(Header::filled).max().orElse(0);
    return of(
        above.stream()
            .filter(
                row ->
                    filled(row) == widest
                        || (filled(row) == widest - 1
                            && (row.cells().getFirst().text().isEmpty()
                                || row.cells().stream()
                                    .anyMatch(cell -> cell.kind() == Sheets.Kind.MERGED_LEFT))))
            .findFirst()
            .orElseThrow());
  }

  /** Whole numbers may be years that head columns. */
  private static boolean isData(Row row) {
    return row.cells().stream()
        .anyMatch(
            cell ->
                Day.parse(cell.text()) != null
                    || (Amount.of(cell) != null && !cell.text().matches("(19|20)\\d\\d|1?\\d")));
  }

  private static Header of(Row row) {
    return new Header(
        row.number(),
        texts(row).stream().map(name -> name.replaceAll("\\s+", " ").strip()).toList(),
        true);
  }

  public boolean isOverflowedBy(Row other) {
    return other.cells().size() > names.size()
        && other.cells().stream().skip(names.size()).anyMatch(cell -> !cell.text().isEmpty());
  }

  /** The names, with one for each column that has none or repeats another's. */
  public List<String> distinctNames() {
    Set<String> taken = new HashSet<>(Set.of(""));
    return IntStream.range(0, names.size())
        .mapToObj(
            i ->
                taken.add(names.get(i).toLowerCase(Locale.ROOT))
                    ? names.get(i)
                    : "column " + (i + 1))
        .toList();
  }
}
