package dev.deputy.cli.io;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;

/**
 * The world of one invocation, passed in so that tests can run the command in their own process.
 *
 * @param terminals the numbers of the streams that are terminals, such as "012"
 */
public record Stdio(
    InputStream in, PrintStream out, PrintStream err, String terminals, Host host, Path cwd) {
  public boolean isTerminal(int stream) {
    return terminals.contains(Integer.toString(stream));
  }

  /** Prints a line for people. Control characters are shown, not obeyed. */
  public void say(String text) {
    out.println(Text.visible(text));
  }

  public void warn(String text) {
    err.println(Text.visible("deputy: " + text));
  }

  /** Prints one JSON value on a line, for programs. */
  public void emit(Object json) {
    String line = Json.write(json);
    out.println(isTerminal(1) ? Text.visible(line) : line);
  }
}
