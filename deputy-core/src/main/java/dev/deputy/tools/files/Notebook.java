package dev.deputy.tools.files;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;

/** A Jupyter notebook. A cell without an id goes by {@code cell-N}, counted from 0. */
record Notebook(JsonNode json, ArrayNode cells) {
  static Notebook parse(String text, Path file) throws IOException {
    JsonNode json = Json.parseOrMissing(text);
    if (!(json.path("cells") instanceof ArrayNode cells)
        || !cells.valueStream().allMatch(JsonNode::isObject)) {
      throw new IOException(file + " is not a notebook: it must be JSON with a list of cells.");
    }
    return new Notebook(json, cells);
  }

  String id(int index) {
    return requireNonNullElse(Json.text(cells.path(index).path("id")), "cell-" + index);
  }

  int indexOf(String id) throws IOException {
    return IntStream.range(0, cells.size())
        .filter(index -> id(index).equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    "There is no cell with the id '" + id + "'. Read the notebook for its ids."));
  }

  String render() {
    var text = new StringJoiner("\n");
    for (int i = 0; i < cells.size(); i++) {
      JsonNode cell = cells.path(i);
      text.add("[" + Json.text(cell, "cell_type") + " cell, id " + id(i) + "]")
          .add(joined(cell.path("source")));
      for (JsonNode output : cell.path("outputs")) {
        String error =
            output.has("ename")
                ? Json.text(output, "ename") + ": " + Json.text(output, "evalue")
                : "";
        String shown =
            joined(output.path("text")) + joined(output.path("data").path("text/plain")) + error;
        text.add("[output]").add(shown.isEmpty() ? "(not text)" : Text.ends(shown, 10_000));
      }
    }
    return text.toString();
  }

  private static String joined(JsonNode lines) {
    return String.join("", Json.texts(lines)).stripTrailing();
  }

  /** In Jupyter's own layout, so that a diff shows only the edit. */
  String save() {
    var indent = new tools.jackson.core.util.DefaultIndenter(" ", "\n");
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectNameValueSpacing(Separators.Spacing.AFTER)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    return new JsonMapper()
            .writer()
            .with(
                new DefaultPrettyPrinter(separators)
                    .withObjectIndenter(indent)
                    .withArrayIndenter(indent))
            .writeValueAsString(json)
        + "\n";
  }
}
