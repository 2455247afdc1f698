package dev.deputy.cli.eval;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.cli.io.Html;
import dev.deputy.cli.io.Table;
import dev.deputy.model.Usage;
import java.util.List;
import java.util.stream.Stream;

/** The trials as a table, as JUnit XML and as a page. */
record EvalReport(List<Trial> trials) {
  /** A row for each case, and a column for each model. */
  String table() {
    List<String> models = trials.stream().map(Trial::model).distinct().toList();
    var table =
        new Table().row(Stream.concat(Stream.of("CASE"), models.stream()).toArray(String[]::new));
    trials.stream()
        .map(Trial::name)
        .distinct()
        .forEach(
            name ->
                table.row(
                    Stream.concat(Stream.of(name), models.stream().map(model -> cell(name, model)))
                        .toArray(String[]::new)));
    return table.toString();
  }

  private String cell(String name, String model) {
    List<Trial> runs =
        trials.stream()
            .filter(trial -> trial.name().equals(name) && trial.model().equals(model))
            .toList();
    return runs.stream().filter(Trial::passed).count()
        + "/"
        + runs.size()
        + " passed, "
        + runs.stream().map(Trial::usage).reduce(Usage.NONE, Usage::plus).cost();
  }

  String junit() {
    return trials.stream()
        .map(
            trial ->
                "<testcase classname=\""
                    + Html.escape(trial.model())
                    + "\" name=\""
                    + Html.escape(trial.name())
                    + "\" time=\""
                    + trial.millis() / 1000.0
                    + "\">"
                    + (trial.passed()
                        ? ""
                        : "<failure message=\""
                            + Html.escape(String.join("; ", trial.faults()))
                            + "\"/>")
                    + "</testcase>\n")
        .collect(
            joining(
                "",
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"deputy eval\" tests=\""
                    + trials.size()
                    + "\" failures=\""
                    + trials.stream().filter(trial -> !trial.passed()).count()
                    + "\">\n",
                "</testsuite>\n"));
  }

  /** Each transcript is beside it, named by its session. */
  String page() {
    return trials.stream()
        .map(
            trial ->
                "<li>"
                    + (trial.session() == null
                        ? ""
                        : "<a href=\"" + Disk.name(trial.session()) + ".html\">Transcript</a> ")
                    + Html.escape(
                        trial.name()
                            + " on "
                            + trial.model()
                            + ": "
                            + (trial.passed() ? "passed" : String.join("; ", trial.faults())))
                    + "\n")
        .collect(
            joining(
                "",
                "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>deputy eval</title><h1>deputy eval</h1><pre>"
                    + Html.escape(table())
                    + "</pre><ol>\n",
                "</ol>\n"));
  }
}
