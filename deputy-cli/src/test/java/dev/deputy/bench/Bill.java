package dev.deputy.bench;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.Workbench;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** What the input of a run would cost: scripts/bench bill. */
enum Bill {
  ONE("one delegation with three reads"),
  SIBLINGS("20 agents of one type, a file each"),
  REREADS("a file read again after each of five edits"),
  NOISY("five test runs with colours and a progress bar"),
  ROSTER("one delegation among 300 agents"),
  TURNS("200 turns that read 4,000 tokens each"),
  STAGGERED("20 background reports, one after another"),
  ROWS("map over 1,000 rows");

  private final String title;

  Bill(String title) {
    this.title = title;
  }

  static String table() throws Exception {
    var table =
        new StringJoiner("\n")
            .add("| Workload | Cents | Without a cache | Read from the cache |\n|---|--:|--:|--:|");
    for (Bill bill : values()) {
      try (var trial = new Trial()) {
        var meter = new CacheMeter();
        trial.server.onRequest(meter);
        bill.prepare(trial);
        trial.run();
        double tokens = meter.read + meter.written + meter.plain;
        table.add(
            String.format(
                Locale.ROOT,
                "| `%s`: %s | %.1f | %.1f | %.0f%% |",
                Json.name(bill),
                bill.title,
                meter.cents(),
                tokens * 2 / 1e4,
                100 * meter.read / tokens));
      }
    }
    return table.toString();
  }

  private static String lines(String topic, int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> topic + " line " + n + " = its own value " + n + ";\n")
        .collect(joining());
  }

  private void prepare(Trial trial) throws IOException {
    Workbench bench = trial.bench;
    bench.write("CLAUDE.md", lines("Project", 150));
    bench.write(
        ".claude/agents/w.md",
        "---\nname: w\ndescription: Works\ntools: Read, Edit, Grep, Glob, Bash\n---\n[[w]]\n"
            + lines("Role", 100));
    for (int n = 0; n < 200; n++) {
      bench.write(
          n + ".txt",
          lines(
              "File" + n,
              this == TURNS
                  ? 380
                  : this == REREADS ? 900 : this == ONE || this == ROSTER ? 200 : 60));
    }
    Script worker = trial.model.agent("w");
    var next = new AtomicInteger();
    Script.Step read =
        _ ->
            Script.reply(
                Script.call("Read", Map.of("file_path", next.getAndIncrement() % 200 + ".txt")));
    switch (this) {
      case ONE, ROSTER -> {
        for (int n = 0; this == ROSTER && n < 300; n++) {
          bench.write(
              ".claude/agents/a" + n + ".md",
              "---\nname: expert-"
                  + n
                  + "\ndescription: Knows field "
                  + n
                  + " and its usual faults. "
                  + "Use it when the task is in that field. ".repeat(10)
                  + "\n---\nBody");
        }
        worker.then(read).then(read).then(read);
      }
      case SIBLINGS, STAGGERED -> {
        trial.command.set(2, "[[lead]]");
        trial
            .model
            .agent("lead")
            .then(
                _ ->
                    Script.reply(
                        IntStream.range(0, 20)
                            .mapToObj(n -> Script.delegation("w", "Part " + n, this == STAGGERED))
                            .toArray(Block[]::new)))
            .says("Done");
        var turn = new AtomicInteger();
        worker
            .then(read)
            .then(
                _ -> {
                  Thread.sleep(this == STAGGERED ? 300L * turn.getAndIncrement() : 0);
                  return Script.text("Done");
                });
      }
      case REREADS ->
          IntStream.rangeClosed(1, 6)
              .forEach(
                  n ->
                      worker
                          .calls("Read", Map.of("file_path", "0.txt"))
                          .calls(
                              "Edit",
                              Map.of(
                                  "file_path",
                                  "0.txt",
                                  "old_string",
                                  "line " + n + "00 ",
                                  "new_string",
                                  "EDITED ")));
      case NOISY ->
          IntStream.range(0, 5)
              .forEach(
                  n ->
                      worker.calls(
                          "Bash",
                          Map.of(
                              "command",
                              "printf '\\r\\e[36mfetching %d%%\\e[0m' {1..100}; echo; yes 'warning: deprecated' | head -150; printf '\\e[32mPASS\\e[0m run"
                                  + n
                                  + " case_%d\\n' {1..120}")));
      case TURNS ->
          worker.then(
              request ->
                  request.messages().getLast().text().contains("about to be replaced")
                          || next.get() == 200
                      ? Script.text("So far")
                      : read.reply(request));
      case ROWS -> {
        bench.write(
            "in.csv", "id\n" + IntStream.range(0, 1000).mapToObj(n -> n + "\n").collect(joining()));
        trial.command =
            List.of(
                Trial.DEPUTY,
                "map",
                "w",
                "--rows",
                "in.csv",
                "--task",
                "Row {{id}}",
                "--out",
                "out.csv",
                "--jobs",
                "50");
      }
    }
    if (this != TURNS) {
      worker.says("Done");
    }
  }
}
