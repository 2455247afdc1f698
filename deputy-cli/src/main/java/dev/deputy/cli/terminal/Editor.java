package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.jline.terminal.Terminal;

/**
 * Hands the terminal to the user's editor or shell.
 *
 * @param original the terminal's modes as Deputy found them
 */
record Editor(Terminal terminal, org.jline.terminal.Attributes original, Host host) {
  void edit(Path file, Map<String, String> env) throws IOException {
    String program =
        requireNonNullElse(
            host.variable("VISUAL"), requireNonNullElse(host.variable("EDITOR"), "vi"));
    int status = run(env, "sh", "-c", program + " \"$1\"", "editor", file.toString());
    if (status != 0) {
      throw new IOException(
          program + " ended with " + status + ". Set EDITOR to the one that you use.");
    }
  }

  /**
   * Hands the terminal to the shell, until {@code fg}. The whole process group stops, as it would
   * for Ctrl-Z, and so does this call.
   */
  void suspend() {
    try {
      run(Map.of(), "sh", "-c", "kill -TSTP 0");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int run(Map<String, String> env, String... command) throws IOException {
    var builder = new ProcessBuilder(command).inheritIO();
    builder.environment().clear();
    builder.environment().putAll(env);
    org.jline.terminal.Attributes raw = terminal.getAttributes();
    terminal.setAttributes(original);
    try {
      return builder.start().onExit().join().exitValue();
    } finally {
      terminal.setAttributes(raw);
    }
  }
}
