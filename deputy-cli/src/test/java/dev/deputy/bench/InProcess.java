package dev.deputy.bench;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.event.Event;
import dev.deputy.testkit.Workbench;
import dev.deputy.tool.Tool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The library's own cost, with a model that answers at once and no network. */
final class InProcess {
  private record Nothing() {}

  private static final int AGENTS = 2000;

  private InProcess() {}

  /** A table of the median time from a call's entering the gates to its result being journaled. */
  static String measure() throws Exception {
    try (var bench = new Workbench()) {
      bench.agent("w");
      bench.write("a.txt", "text");
      bench
          .model()
          .forgetRequests()
          .agent("w")
          .calls("Nothing", Map.of())
          .calls("Read", Map.of("file_path", "a.txt"))
          .calls("Bash", Map.of("command", "git diff --stat | head -5 && make test > out.log"))
          .says("Done");
      Map<String, List<Long>> nanos = new TreeMap<>();
      var began = new AtomicReference<Instant>();
      DeputyBuilder builder =
          Deputy.builder()
              .host(bench.host())
              .project(bench.project())
              .model(bench.model())
              .tool(Tool.readOnly("Nothing", "Does nothing", Nothing.class, _ -> "ok"))
              .listener(
                  event -> {
                    if (event instanceof Event.Calling) {
                      began.set(event.header().time());
                    }
                    if (event instanceof Event.Answered answered) {
                      nanos
                          .computeIfAbsent(answered.call().name(), _ -> new ArrayList<>())
                          .add(Duration.between(began.get(), event.header().time()).toNanos());
                    }
                  });
      IntStream.range(0, 20)
          .forEach(i -> builder.deny("Read(**/secret" + i + "/**)", "Bash(tool" + i + " *)"));
      long start = System.nanoTime();
      try (Deputy deputy = builder.build();
          Session session = deputy.newSession()) {
        for (int n = 0; n < AGENTS; n++) {
          session.delegate("w", "Work").get();
        }
      }
      double each = (System.nanoTime() - start) / 1e6 / AGENTS;
      ToDoubleFunction<String> median =
          tool -> nanos.get(tool).stream().sorted().toList().get(AGENTS / 2) / 1e6;
      return String.format(
          Locale.ROOT,
          """
          | In the library, under 40 deny rules | ms |
          |---|--:|
          | A call of a tool that does nothing | %.2f |
          | A Read of a small file | %.2f |
          | Judging a command of three parts and a redirection | %.2f |
          | A whole subagent that makes those three calls | %.2f |""",
          median.applyAsDouble("Nothing"),
          median.applyAsDouble("Read"),
          median.applyAsDouble("Bash"),
          each);
    }
  }
}
