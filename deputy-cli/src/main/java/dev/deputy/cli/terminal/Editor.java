package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jline.terminal.Terminal;

/**
 * Hands the terminal to the user's editor.
 *
 * @param original the terminal's modes as Deputy found them
 */
record Editor(Terminal terminal, org.jline.terminal.Attributes original, Host host) {
  void edit(Path file, Map<String, String> env) throws IOException {
    String program =
        requireNonNullElse(
            host.variable("VISUAL"), requireNonNullElse(host.variable("EDITOR"), "vi"));
    var builder =
        new ProcessBuilder("sh", "-c", program + " \"$1\"", "editor", file.toString()).inheritIO();
    builder.environment().clear();
    builder.environment().putAll(env);
    org.jline.terminal.Attributes raw = terminal.getAttributes();
    terminal.setAttributes(original);
    try {
      int status = builder.start().onExit().join().exitValue();
      if (status != 0) {
        throw new IOException(
            program + " ended with " + status + ". Set EDITOR to the one that you use.");
      }
    } finally {
      terminal.setAttributes(raw);
    }
  }
}
