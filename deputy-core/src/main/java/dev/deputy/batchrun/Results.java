package dev.deputy.batchrun;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.deputy.base.Json;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes a batch's output rows: as CSV for a spreadsheet, or as JSONL. */
final class Results implements AutoCloseable {
  /** A plain negative number is no formula. */
  private static final Pattern FORMULA =
      Pattern.compile("(?s)(?!-\\d[\\d ]*([.,]\\d+)?$)(\\s*[=+@＝＋－＠-]|[\\t\\r]).*");

  private final CRC32C checksum = new CRC32C();
  private final OutputStream out;
  private final @Nullable Columns columns;
  private long length;

  /** With no columns, it is JSONL. */
  Results(OutputStream out, @Nullable Columns columns) throws IOException {
    this.out = out;
    this.columns = columns;
    if (columns != null) {
      write(
          "\uFEFF"
              + line(
                  columns.names(),
                  columns.separator())); // without the mark, Excel garbles all but ASCII
    }
  }

  static ObjectNode row(Item item, Outcome outcome) {
    Usage usage = outcome.tally().usage();
    String cause =
        Stream.of(outcome.cause(), outcome.tally().denials())
            .filter(part -> !part.isEmpty())
            .collect(joining("; "));
    return Json.object(
            "item",
            item.label(),
            "input",
            item.file() == null ? item.values() : null,
            "status",
            outcome.status(),
            "report",
            outcome.report(),
            "output",
            outcome.output(),
            "cause",
            cause.isEmpty() ? null : cause,
            "agent_id",
            outcome.id())
        .put(
            "cost_usd",
            usage.unpriced()
                ? null
                : BigDecimal.valueOf(usage.usd()).setScale(6, RoundingMode.HALF_UP));
  }

  synchronized void add(JsonNode row) throws IOException {
    if (columns == null) {
      write(Json.write(row) + "\n");
      return;
    }
    List<JsonNode> values = columns.values(row);
    // The cost keeps its point, for the programs that read it.
    write(
        line(
            IntStream.range(0, values.size())
                .mapToObj(
                    i ->
                        columns.decimalComma() && values.get(i).isNumber() && i != values.size() - 2
                            ? Columns.readable(values.get(i)).replace('.', ',')
                            : Columns.readable(values.get(i)))
                .toList(),
            columns.separator()));
  }

  private static String line(List<String> cells, char separator) throws IOException {
    var text = new StringWriter();
    try (CsvWriter csv = CsvWriter.builder().fieldSeparator(separator).bufferSize(0).build(text)) {
      csv.writeRecord(
          cells.stream().map(cell -> FORMULA.matcher(cell).matches() ? "'" + cell : cell).toList());
    }
    return text.toString();
  }

  private void write(String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    out.write(bytes);
    checksum.update(bytes);
    length += bytes.length;
  }

  /** As {@link Item#stamp(Path)} gives it, if nobody else has written to the file. */
  synchronized String stamp() {
    return length + "-" + checksum.getValue();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
