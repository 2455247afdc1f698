package dev.deputy.batchrun;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.deputy.base.Json;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import java.io.BufferedWriter;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Writes a batch's output rows, as JSONL or as CSV for a spreadsheet. */
final class Results implements AutoCloseable {
  private static final List<String> OWN = List.of("item", "status", "report", "cost_usd", "cause");

  /** A plain negative number is no formula. */
  private static final Pattern FORMULA =
      Pattern.compile("(?s)(?!-\\d[\\d ]*([.,]\\d+)?$)(\\s*[=+@＝＋－＠-]|[\\t\\r]).*");

  private final Writer out;
  private final @Nullable CsvWriter csv;
  private final List<String> inputs;
  private final List<String> fields;

  /**
   * The CSV's columns are the item, the input's columns, the schema's fields, and then the rest.
   */
  Results(Path file, boolean asCsv, List<String> inputs, @Nullable JsonNode schema)
      throws IOException {
    this.inputs = inputs;
    fields = schema == null ? List.of() : List.copyOf(schema.path("properties").propertyNames());
    // Not a channel, which an interrupt would close.
    out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(file.toFile()), UTF_8));
    csv = asCsv ? CsvWriter.builder().bufferSize(0).build(out) : null;
    if (csv != null) {
      out.write('\uFEFF'); // without it, Excel garbles all but ASCII
      csv.writeRecord(
          cells(
              Stream.of("item"),
              inputs.stream()
                  .map(
                      name -> OWN.contains(name) || fields.contains(name) ? "input." + name : name),
              fields.stream().map(name -> OWN.contains(name) ? "output." + name : name),
              OWN.stream().skip(1)));
    }
  }

  synchronized void add(Item item, Outcome outcome) throws IOException {
    Usage usage = outcome.tally().usage();
    BigDecimal cost =
        usage.unpriced() ? null : BigDecimal.valueOf(usage.usd()).setScale(6, RoundingMode.HALF_UP);
    String cause =
        Stream.of(outcome.cause(), outcome.tally().denials())
            .filter(part -> !part.isEmpty())
            .collect(joining("; "));
    JsonNode output = requireNonNullElse(outcome.output(), Json.object());
    if (csv == null) {
      out.write(
          Json.write(
                  Json.object(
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
                      .put("cost_usd", cost))
              + "\n");
    } else {
      csv.writeRecord(
          cells(
              Stream.of(Item.text(item.label())),
              inputs.stream().map(name -> Item.text(item.values().path(name))),
              fields.stream().map(name -> Item.text(output.path(name))),
              Stream.of(
                  Json.name(outcome.status()),
                  outcome.report(),
                  cost == null ? "" : cost.toPlainString(),
                  cause)));
    }
    out.flush();
  }

  private static List<String> cells(
      Stream<String> item, Stream<String> input, Stream<String> output, Stream<String> rest) {
    return Stream.of(item, input, output, rest)
        .flatMap(Function.identity())
        .map(cell -> FORMULA.matcher(cell).matches() ? "'" + cell : cell)
        .toList();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
