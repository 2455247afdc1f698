package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.UsageException;
import dev.deputy.cli.io.Version;
import dev.deputy.model.ModelException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The program's entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    // Each takes some 10 ms the first time, and another core is idle meanwhile.
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              Deputy.warmUp();
              var _ = Exit.link();
              if (mayUseTls(List.of(arguments))) {
                Deputy.warmUpTls();
              }
            });
    Host host = Host.withHome();
    OwnEnvironment.blankKeys();
    // The launcher runs the JVM in a UTF-8 locale; commands get the user's own back.
    Map<String, String> env = new HashMap<>(host.env());
    String locale = env.remove("DEPUTY_USER_LC_ALL");
    if (locale != null) {
      env.compute("LC_ALL", (_, _) -> locale.isEmpty() ? null : locale);
    }
    Exit.now(
        run(
            List.of(arguments),
            new Stdio(
                System.in,
                stream(FileDescriptor.out),
                stream(FileDescriptor.err),
                System.getProperty("deputy.terminals", ""),
                host.withEnv(env),
                Path.of("").toAbsolutePath())));
  }

  /** A guess, made before the settings are read. A wrong one costs only time. */
  private static boolean mayUseTls(List<String> line) {
    return (line.isEmpty() || line.getFirst().matches("(?s)map|-(?!-?(h|v)).*"))
        && Stream.of("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "DEPUTY_MODEL")
            .map(name -> String.valueOf(System.getenv(name)))
            .noneMatch(value -> value.startsWith("http:") || value.startsWith("ollama/"));
  }

  private static PrintStream stream(FileDescriptor descriptor) {
    return new PrintStream(new BufferedOutputStream(new FileOutputStream(descriptor)), true, UTF_8);
  }

  /**
   * Runs one command line and gives its exit code: 0 for success, 1 for failure, 2 for a wrong
   * command line.
   */
  public static int run(List<String> line, Stdio io) {
    try {
      Command command = Command.named(line.isEmpty() ? "" : line.getFirst());
      if (command == Command.MAIN && !line.contains("-p") && !line.contains("--print")) {
        Misspelling.check(line.stream().takeWhile(word -> !word.startsWith("-")).toList());
      }
      var arguments =
          new Arguments(
              line.subList(command == Command.MAIN ? 0 : 1, line.size()),
              command.flags(),
              io.cwd());
      if (arguments.has(Flag.HELP) || arguments.has(Flag.VERSION)) {
        io.say(arguments.has(Flag.HELP) ? Help.of(command) : Version.NUMBER + " (Deputy)");
        return 0;
      }
      return command.run(arguments, io);
    } catch (IOException | ModelException | InterruptedException | RuntimeException e) {
      io.warn(DeputyException.describe(e));
      if (line.contains("--debug") && !(e instanceof DeputyException)) {
        e.printStackTrace(io.err());
      }
      return e instanceof UsageException ? 2 : 1;
    } finally {
      io.out().flush();
    }
  }
}
