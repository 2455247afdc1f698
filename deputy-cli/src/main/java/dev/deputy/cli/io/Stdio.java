package dev.deputy.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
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

  /** Asks for a yes. The end of the input is a no. */
  public boolean confirms(String question) throws IOException {
    out.print(Text.visible(question) + " [y/N] ");
    out.flush();
    return readLine().matches("(?i)y(es)?");
  }

  /** One line, and no more of the input. Empty at its end. */
  public String readLine() throws IOException {
    var line = new ByteArrayOutputStream();
    for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
      line.write(next);
    }
    return line.toString(UTF_8).strip();
  }
}
