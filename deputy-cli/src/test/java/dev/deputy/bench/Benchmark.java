package dev.deputy.bench;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;

/**
 * What scripts/bench runs. It prints a Markdown table of medians, after one uncounted run of each
 * workload.
 */
final class Benchmark {
  private Benchmark() {}

  static void main(String[] arguments) throws Exception {
    List<String> names = new ArrayList<>(List.of(arguments));
    int runs = (int) option(names, "-n", 3);
    double scale = option(names, "-x", 1);
    boolean all = names.isEmpty();
    if (all || names.remove("bill")) {
      System.out.println(Bill.table() + "\n");
    }
    if (names.remove("workers")) {
      Workers.print(scale);
    }
    if (all || names.remove("library")) {
      System.out.println(InProcess.measure() + "\n");
    }
    System.out.println("| Workload | Wall s | CPU s | Peak MB | Step ms |\n|---|--:|--:|--:|--:|");
    for (Workload workload :
        all
            ? List.of(Workload.values())
            : names.stream()
                .map(name -> Workload.valueOf(name.toUpperCase(Locale.ROOT)))
                .toList()) {
      try (var trial = new Trial()) {
        int size = (int) Math.max(1, workload.size * scale);
        workload.prepare(trial, size);
        trial.run();
        List<double[]> figures = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
          figures.add(trial.run());
        }
        IntToDoubleFunction median =
            column -> figures.stream().mapToDouble(row -> row[column]).sorted().toArray()[runs / 2];
        System.out.printf(
            Locale.ROOT,
            "| `%s`: %s | %.2f | %.2f | %.0f | %.1f |%n",
            Json.name(workload),
            workload.title.replace("N", Text.grouped(size)),
            median.applyAsDouble(0),
            median.applyAsDouble(1),
            median.applyAsDouble(2),
            median.applyAsDouble(3));
      }
    }
  }

  private static double option(List<String> words, String flag, double usual) {
    int at = words.indexOf(flag);
    if (at < 0) {
      return usual;
    }
    words.remove(at);
    return Double.parseDouble(words.remove(at));
  }
}
