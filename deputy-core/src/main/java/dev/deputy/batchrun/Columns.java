package dev.deputy.batchrun;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A batch's results as a spreadsheet's columns: the item, the input's columns, the schema's fields,
 * and then the rest.
 *
 * @param separator the input's, for CSV
 */
record Columns(List<String> inputs, List<String> fields, char separator, boolean decimalComma) {
  private static final List<String> OWN = List.of("item", "status", "report", "cost_usd", "cause");

  List<String> names() {
    return Stream.of(
            Stream.of("item"),
            inputs.stream()
                .map(name -> OWN.contains(name) || fields.contains(name) ? "input." + name : name),
            fields.stream().map(name -> OWN.contains(name) ? "output." + name : name),
            OWN.stream().skip(1))
        .flatMap(Function.identity())
        .toList();
  }

  /** From a row of the JSONL form. */
  List<JsonNode> values(JsonNode row) {
    return Stream.of(
            Stream.of(row.path("item")),
            inputs.stream().map(row.path("input")::path),
            fields.stream().map(row.path("output")::path),
            OWN.stream().skip(1).map(row::path))
        .flatMap(Function.identity())
        .toList();
  }

  /** A list has a line for each of its items, as a person would type it. */
  static String readable(JsonNode value) {
    return value.isArray()
        ? value.valueStream().map(Columns::readable).collect(joining("\n"))
        : value.isObject()
            ? value
                .propertyStream()
                .map(
                    member ->
                        member.getKey() + ": " + readable(member.getValue()).replace("\n", ", "))
                .collect(joining("; "))
            : value.isNumber() ? value.decimalValue().toPlainString() : Item.text(value);
  }
}
