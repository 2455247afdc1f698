package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.Deputy;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.terminal.TerminalMode;
import dev.deputy.testkit.ModelServer;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Exercises the usual paths once at build time, so that the JVM can record them in its AOT cache.
 */
public final class Training {
  private Training() {}

  public static void main(String[] arguments)
      throws IOException, java.security.GeneralSecurityException {
    // The cache is only a help, so a build must never hang on it.
    var _ =
        CompletableFuture.runAsync(
            () -> Runtime.getRuntime().halt(1),
            CompletableFuture.delayedExecutor(2, TimeUnit.MINUTES));
    Path root = Files.createTempDirectory("deputy-training").toRealPath();
    Path project = root.resolve("project");
    Map<String, String> files =
        Map.of(
            ".claude/agents/worker.md",
            "---\nname: worker\ndescription: Works\ntools: Read, Grep, Glob, Bash, Write, Edit\n---\n[[worker]]",
            ".claude/agents/other.md",
            "---\nname: other\ndescription: >\n  Folded\ntools: [Read]\n---\nBody",
            "CLAUDE.md",
            "Rules\n@notes.txt",
            "notes.txt",
            "one\ntwo\n",
            ".gitignore",
            "*.log\n",
            ".claude/settings.json",
            "{\"permissions\": {\"deny\": [\"Read(.env)\"]}, \"hooks\": {\"PreToolUse\": [{\"matcher\": \"Write\", \"hooks\": [{\"command\": \"true\"}]}]}}");
    for (Map.Entry<String, String> file : files.entrySet()) {
      Disk.replace(project.resolve(file.getKey()), file.getValue().getBytes(UTF_8));
    }
    Files.createDirectory(project.resolve(".git"));
    var _ = Exit.link();
    Deputy.warmUp();
    TlsTraining.trusting(root.resolve("store")).forEach(System::setProperty);
    try (var server =
        new ModelServer(script().forgetRequests(), TlsTraining.server(root.resolve("store")))) {
      Map<String, String> env = new HashMap<>(server.environment());
      env.put("PATH", requireNonNullElse(System.getenv("PATH"), ""));
      var quiet = new PrintStream(OutputStream.nullOutputStream(), true, UTF_8);
      var io =
          new Stdio(
              InputStream.nullInputStream(),
              quiet,
              quiet,
              "",
              new Host(env, root, root, Clock.systemUTC()),
              project);
      for (String line :
          List.of(
              "trust",
              "-p go --allowedTools Bash,Edit",
              "-p go --allowedTools Bash,Edit --output-format stream-json",
              "-p more -c --output-format json",
              "agents",
              "agents check",
              "sessions",
              "show",
              "map worker --files *.txt --task {{path}} --out out.csv --allowedTools Bash,Edit",
              "demo",
              "--help")) {
        if (Main.run(List.of(line.split(" ")), io) != 0) {
          throw new IllegalStateException("Training failed at: deputy " + line);
        }
      }
      openTerminal(io);
    } finally {
      Disk.deleteTree(root);
    }
  }

  /** Types a few lines into a pseudo-terminal. */
  private static void openTerminal(Stdio io) throws IOException {
    var keys = new PipedOutputStream();
    try (org.jline.terminal.Terminal terminal =
        TerminalMode.terminal()
            .system(false)
            .type("xterm-256color")
            .size(org.jline.terminal.Size.of(80, 24))
            .streams(new PipedInputStream(keys), OutputStream.nullOutputStream())
            .build()) {
      terminal.enterRawMode();
      // The 2 answers the question that leaving asks while an agent works.
      keys.write("/help\rgo\r/context\r/exit\r2".getBytes(UTF_8));
      keys.flush();
      TerminalMode.run(
          new dev.deputy.cli.io.Arguments(List.of(), Command.MAIN.flags(), io.cwd()), io, terminal);
    }
  }

  private static ScriptedModel script() {
    var model = new ScriptedModel();
    model
        .agent("main")
        .delegates("worker", "Work")
        .delegatesInBackground("worker", "Work")
        .says("Done");
    model
        .agent("worker")
        .then(
            _ ->
                Script.reply(
                    Script.call("Read", Map.of("file_path", "notes.txt")),
                    Script.call("Glob", Map.of("pattern", "**/*.txt"))))
        .calls("Grep", Map.of("pattern", "two", "output_mode", "content"))
        .calls("Bash", Map.of("command", "cat notes.txt | wc -l"))
        .calls("Write", Map.of("file_path", "out.txt", "content", "a"))
        .calls("Edit", Map.of("file_path", "out.txt", "old_string", "a", "new_string", "b"))
        .says("Report");
    return model;
  }
}
