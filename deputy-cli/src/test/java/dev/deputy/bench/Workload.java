package dev.deputy.bench;

import static java.util.stream.Collectors.joining;

import dev.deputy.Deputy;
import dev.deputy.base.Json;
import dev.deputy.cli.TlsTraining;
import dev.deputy.testkit.ModelServer;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** What is timed. N in a title is the size, which -x scales. */
enum Workload {
  ONE("one delegation", 1),
  TLS("the same over TLS", 1),
  TERMINAL("until the prompt shows", 1),
  AGENTS("N agent files", 5000),
  READS("N reads in a row", 200),
  HOOKS("N reads, a command hook on each", 200),
  GREP("5 searches of N source files", 15_000),
  GLOB("5 listings of N source files", 15_000),
  LOG_READ("the end of a log of N MB through Read", 1000),
  LOG_BASH("a log of N MB through Bash", 1000),
  RESUME("a session of N MB", 100),
  PDF("the last 20 pages of N", 500),
  WORD("a Word file", 1),
  MCP("a server with N tools", 500),
  MAP("N rows, 8 jobs", 10_000);

  private static final Map<String, String> READ = Map.of("file_path", "a.txt");
  private static final String LINE =
      "2027-01-02T10:00:00Z INFO request served in 12 ms for /api/v1/invoices/4711 by worker 3 of the pool\n";

  final String title;
  final int size;

  Workload(String title, int size) {
    this.title = title;
    this.size = size;
  }

  void prepare(Trial trial, int n) throws Exception {
    Workbench bench = trial.bench;
    switch (this) {
      case ONE -> trial.calls(1, "Read", READ);
      case TLS -> {
        trial.server.close();
        trial.server = new ModelServer(trial.model, TlsTraining.server(bench.path("~/store")));
        bench
            .env()
            .put(
                "DEPUTY_JAVA_OPTIONS",
                TlsTraining.trusting(bench.path("~/store")).entrySet().stream()
                    .map(property -> "-D" + property)
                    .collect(joining(" ")));
        trial.calls(1, "Read", READ);
      }
      case TERMINAL -> {
        bench.env().put("TERM", "xterm-256color");
        trial.command =
            List.of("script", "-qec", "stty cols 80 rows 24; exec " + Trial.DEPUTY, "/dev/null");
        trial.keys = "/exit\r";
      }
      case AGENTS -> {
        for (int i = 0; i < n; i++) {
          bench.write(
              ".claude/agents/team" + i % 50 + "/a" + i + ".md",
              "---\nname: a"
                  + i
                  + "\ndescription: >\n  Knows field "
                  + i
                  + "\ntools: [Read, Grep]\n---\n"
                  + "You know your field.\n".repeat(200));
        }
        trial.calls(1, "Read", READ);
      }
      case READS -> trial.calls(n, "Read", Workload::oneLine);
      case HOOKS -> {
        bench.write(
            ".claude/settings.json",
            "{\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"command\": \"cat >/dev/null\"}]}]}}");
        trial.calls(n, "Read", Workload::oneLine);
      }
      case GREP, GLOB -> {
        unpackSources(bench.project(), n);
        trial.calls(
            5,
            this == GREP ? "Grep" : "Glob",
            this == GREP
                ? Map.of("pattern", "class \\w+Registry", "output_mode", "count")
                : Map.of("pattern", "**/*Factory.java"));
      }
      case LOG_READ, LOG_BASH -> {
        try (Writer log = Files.newBufferedWriter(bench.path("big.log"))) {
          for (long i = 0; i < n * 10_000L; i++) {
            log.write(LINE);
          }
        }
        trial.command.add("--no-session-persistence");
        trial.calls(
            1,
            this == LOG_READ ? "Read" : "Bash",
            this == LOG_READ
                ? Map.of("file_path", "big.log", "offset", n * 10_000L - 100)
                : Map.of("command", "cat big.log"));
      }
      case RESUME -> {
        growSession(bench, n);
        trial.command.addAll(List.of("--continue", "--model", "sonnet"));
        trial.calls(0, "Read", READ);
      }
      case PDF -> {
        bench.write("big.pdf", pdf(n));
        trial.calls(1, "Read", Map.of("file_path", "big.pdf", "pages", Math.max(1, n - 19) + "-"));
      }
      case WORD ->
          trial.calls(
              1,
              "Read",
              Map.of("file_path", Trial.ROOT + "/examples/contract-reviewer/contracts/najem.docx"));
      case MCP -> {
        trial.command.addAll(
            List.of(
                "--mcp-config",
                Json.write(
                    Map.of(
                        "many",
                        Map.of(
                            "command",
                            "node",
                            "args",
                            List.of(Trial.ROOT + "/deputy-cli/src/test/node/many-tools.js", n))))));
        trial.calls(5, "mcp__many__tool_1", Map.of());
      }
      case MAP -> {
        bench.write(
            "in.csv",
            IntStream.range(0, n).mapToObj(i -> i + "\n").collect(joining("", "id\n", "")));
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
                "--restart");
        trial.calls(1, "Read", READ);
      }
    }
  }

  private static Map<String, ?> oneLine(int turn) {
    return Map.of("file_path", "a.txt", "offset", 1 + turn % 40, "limit", 1);
  }

  /** The JDK's own sources, as often as it takes. */
  private static void unpackSources(Path folder, int files) throws IOException {
    try (var zip = new ZipFile(System.getProperty("java.home") + "/lib/src.zip")) {
      List<? extends ZipEntry> entries =
          zip.stream().filter(entry -> !entry.isDirectory()).toList();
      for (int i = 0; i < files; i++) {
        Path file =
            folder
                .resolve("copy" + i / entries.size())
                .resolve(entries.get(i % entries.size()).getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip.getInputStream(entries.get(i % entries.size())), file);
      }
    }
  }

  /** Reads of 50 kB each, with the compactions that such a history needs. */
  private static void growSession(Workbench bench, int megabytes) throws Exception {
    bench.write("page.txt", LINE.repeat(500));
    var left = new AtomicInteger(megabytes * 19);
    var model = new ScriptedModel().forgetRequests();
    model
        .agent("main")
        .then(
            request ->
                request.messages().getLast().text().contains("about to be replaced")
                        || left.getAndDecrement() <= 0
                    ? Script.text("So far")
                    : Script.reply(
                        Script.call(
                            "Read",
                            Map.of(
                                "file_path",
                                "page.txt",
                                "offset",
                                1,
                                "limit",
                                500 + left.get() % 100))));
    try (Deputy deputy =
        Deputy.builder().host(bench.host()).project(bench.project()).model(model).build()) {
      if (!deputy.run("Read").completed()) {
        throw new IllegalStateException("The session did not grow to its size.");
      }
    }
  }

  private static String pdf(int pages) {
    List<String> objects =
        new ArrayList<>(
            List.of(
                "<</Type/Catalog/Pages 2 0 R>>",
                "<</Type/Pages/Count "
                    + pages
                    + "/Kids["
                    + IntStream.range(0, pages)
                        .mapToObj(i -> 3 + 2 * i + " 0 R ")
                        .collect(joining())
                    + "]>>"));
    String text =
        "BT/F 10 Tf 14 TL 50 800 Td "
            + "(The tenant shall pay the agreed amount within fourteen days.)' ".repeat(50)
            + "ET";
    for (int i = 0; i < pages; i++) {
      objects.add(
          "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents "
              + (4 + 2 * i)
              + " 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>");
      objects.add("<</Length " + text.length() + ">>stream\n" + text + "\nendstream");
    }
    var file = new StringBuilder("%PDF-1.4\n");
    var index = new StringBuilder("xref\n0 " + (objects.size() + 1) + "\n0000000000 65535 f \n");
    for (int i = 0; i < objects.size(); i++) {
      index.append("%010d 00000 n \n".formatted(file.length()));
      file.append(i + 1).append(" 0 obj\n").append(objects.get(i)).append("\nendobj\n");
    }
    return file
        + index.toString()
        + "trailer<</Size "
        + (objects.size() + 1)
        + "/Root 1 0 R>>\nstartxref\n"
        + file.length()
        + "\n%%EOF\n";
  }
}
