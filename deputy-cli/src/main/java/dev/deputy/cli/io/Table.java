package dev.deputy.cli.io;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of text in aligned columns. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  public Table row(String... cells) {
    rows.add(
        Stream.of(cells)
            .map(cell -> Text.visible(cell).replace('\n', ' ').replace('\t', ' '))
            .toList());
    return this;
  }

  /** The columns that text takes in a terminal: two for a Chinese character, none for an accent. */
  public static int width(String text) {
    return text.codePoints()
        .map(c -> c < 0x300 ? 1 : Math.max(0, org.jline.utils.WCWidth.wcwidth(c)))
        .sum();
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    rows.forEach(
        row ->
            IntStream.range(0, row.size())
                .forEach(i -> widths[i] = Math.max(widths[i], Math.min(60, width(row.get(i))))));
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(
                        i ->
                            row.get(i) + " ".repeat(Math.max(0, widths[i] - width(row.get(i))) + 2))
                    .collect(joining())
                    .stripTrailing())
        .collect(joining("\n"));
  }
}
