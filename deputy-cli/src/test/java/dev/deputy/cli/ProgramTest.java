package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.cli.io.Stdio;
import dev.deputy.testkit.ModelServer;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;

/** Tests of the real program, in a process of its own, against a scripted model on loopback. */
abstract class ProgramTest {
  @AutoClose final Workbench bench = new Workbench();
  final ScriptedModel model = bench.model();
  @AutoClose ModelServer server;
  Path deputy;

  /** How a command ended. */
  record Ran(int status, String out, String err) {}

  @BeforeEach
  void install() throws IOException {
    server = new ModelServer(model);
    bench.env().putAll(server.environment());
    deputy =
        bench.write(
            "~/deputy",
            """
        #!/bin/sh
        terminals=; for stream in 0 1 2; do [ ! -t $stream ] || terminals=$terminals$stream; done
        exec '%s/bin/java' '@%s/scripts/jvm.options' -Ddeputy.terminals=$terminals -cp '%s' dev.deputy.cli.Main "$@"
        """
                .formatted(
                    System.getProperty("java.home"),
                    Programs.ROOT,
                    System.getProperty("java.class.path")));
    Files.setPosixFilePermissions(deputy, PosixFilePermissions.fromString("rwx------"));
  }

  ProcessBuilder inProject(String... command) {
    var builder = new ProcessBuilder(command).directory(bench.project().toFile());
    builder.environment().clear();
    builder.environment().putAll(bench.env());
    return builder;
  }

  Process start(String... arguments) throws IOException {
    return inProject(
            Stream.concat(Stream.of(deputy.toString()), Stream.of(arguments))
                .toArray(String[]::new))
        .redirectInput(new File("/dev/null"))
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  /** Runs a command in this process, which is quicker where signals and terminals play no part. */
  Ran run(String input, String... arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int status =
        Main.run(
            List.of(arguments),
            new Stdio(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                "",
                bench.host(),
                bench.project()));
    return new Ran(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  static Script.Step hangs(CountDownLatch begun) {
    return _ -> {
      begun.countDown();
      new CountDownLatch(1).await();
      throw new AssertionError();
    };
  }
}
