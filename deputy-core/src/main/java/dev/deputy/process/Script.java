package dev.deputy.process;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a command line would do, as far as its syntax shows.
 *
 * @param commands every simple command, from lists, pipes, loops and substitutions alike
 * @param redirects every file that a redirection names
 * @param clarity how far the two lists can be relied on
 */
public record Script(List<Command> commands, List<Redirect> redirects, Clarity clarity) {
  /** How far a script's parts tell what it does. */
  public enum Clarity {
    /** The parts are all that happens. */
    PLAIN,
    /** It also uses shell features that can change what the parts mean. */
    INTRICATE,
    /** It does not parse, so the parts may be wrong. */
    UNPARSED
  }

  /**
   * One word.
   *
   * @param source as typed
   * @param value without its quotes, or null if the shell computes it
   * @param glob whether the shell expands it against file names
   */
  public record Word(String source, @Nullable String value, boolean glob) {
    public String text() {
      return requireNonNullElse(value, source);
    }
  }

  /** A file that is read or written by {@code <} or {@code >}. */
  public record Redirect(Word target, boolean writes) {}

  /**
   * A program and its arguments, without wrappers such as {@code timeout 5}.
   *
   * @param altered whether a variable or wrapper ahead of it may change what it does
   * @param hidden whether it was found inside another's arguments, as in {@code sh -c}; only deny
   *     and ask rules look at those
   */
  public record Command(List<Word> words, boolean altered, boolean hidden) {
    public String program() {
      return words.getFirst().text();
    }

    public List<Word> arguments() {
      return words.subList(1, words.size());
    }

    public String source() {
      return words.stream().map(Word::source).collect(joining(" "));
    }

    public String unquoted() {
      return words.stream().map(Word::text).collect(joining(" "));
    }
  }

  public static Script parse(String line) {
    return ScriptParser.parse(line);
  }
}
