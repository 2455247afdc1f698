package dev.deputy.bench;

import static java.util.stream.Collectors.joining;

import dev.deputy.batch.Batch;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.TemporalServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A batch on Temporal with a model that takes a second: its speed by the number of workers, and how
 * soon it recovers from losing one.
 */
final class Workers {
  private static final int ROWS = 10_000;
  private static final int JOBS = Batch.USUAL_JOBS;

  private Workers() {}

  /** Prints each row as it is known, since they take minutes. */
  static void print(double scale) throws Exception {
    System.out.println("| Workers of " + JOBS + " jobs | Wall s | Rows a second |\n|---|--:|--:|");
    int rows = (int) Math.max(1, ROWS * scale);
    for (int workers : List.of(1, 2, 4)) {
      double seconds = run(rows, workers, null);
      System.out.println(
          String.format(Locale.ROOT, "| %d | %.0f | %.1f |", workers, seconds, rows / seconds));
    }
    for (String signal : List.of("KILL", "STOP")) {
      System.out.println(
          String.format(
              Locale.ROOT,
              "| 2, from SIG%s for one to the end of a short batch | %.1f | |",
              signal,
              run(JOBS * 2, 2, signal)));
    }
  }

  /** Seconds for the whole {@code map} command, or from the signal until it ends. */
  private static double run(int rows, int workers, String signal) throws Exception {
    List<Process> processes = new ArrayList<>();
    var asked = new Semaphore(0);
    try (var trial = new Trial();
        var temporal = new TemporalServer().start()) {
      trial
          .model
          .agent("w")
          .then(
              _ -> {
                asked.release();
                Thread.sleep(1000);
                return Script.text("Done");
              });
      trial.bench.write(
          "in.csv",
          IntStream.range(0, rows).mapToObj(i -> i + "\n").collect(joining("", "id\n", "")));
      for (int i = 0; i < workers; i++) {
        processes.add(
            start(
                trial, "worker", "--temporal", temporal.address(), "--jobs", String.valueOf(JOBS)));
        processes.getLast().inputReader().readLine();
      }
      long began = System.nanoTime();
      Process map =
          start(
              trial,
              "map",
              "w",
              "--rows",
              "in.csv",
              "--task",
              "Row {{id}}",
              "--out",
              "out.csv",
              "--temporal",
              temporal.address());
      processes.add(map);
      if (signal != null) {
        asked.acquire(JOBS);
        began = System.nanoTime();
        new ProcessBuilder("bash", "-c", "kill -" + signal + " " + processes.getFirst().pid())
            .start()
            .waitFor();
      }
      if (map.waitFor() != 0) {
        throw new IllegalStateException(map.inputReader().readLine());
      }
      return (System.nanoTime() - began) / 1e9;
    } finally {
      processes.forEach(Process::destroyForcibly);
    }
  }

  private static Process start(Trial trial, String... arguments) throws IOException {
    var builder =
        new ProcessBuilder(Stream.concat(Stream.of(Trial.DEPUTY), Stream.of(arguments)).toList())
            .directory(trial.bench.project().toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().putAll(trial.bench.env());
    builder.environment().putAll(trial.server.environment());
    return builder.start();
  }
}
