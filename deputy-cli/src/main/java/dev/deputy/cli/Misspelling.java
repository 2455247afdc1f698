package dev.deputy.cli;

import dev.deputy.cli.io.UsageException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps a mistyped command from going to a model as a prompt, which would cost money. */
final class Misspelling {
  /** Claude Code's commands that Deputy lacks. */
  private static final Set<String> ELSEWHERE =
      Set.of("auth", "config", "install", "login", "logout", "setup-token", "update", "upgrade");

  /** A command line has few words; a prompt without quotes has more. */
  private static final int MOST_WORDS = 3;

  private Misspelling() {}

  /** Throws if the words of a prompt that was given without -p look like a command. */
  static void check(List<String> words) {
    if (words.isEmpty() || words.size() > MOST_WORDS || words.getFirst().contains(" ")) {
      return;
    }
    String word = words.getFirst().toLowerCase(Locale.ROOT);
    String asPrompt =
        " To send it to the model, put -p before it, or write a whole sentence in quotes.";
    Optional<String> meant =
        Stream.concat(
                Stream.of(Command.values()).map(Command::word), Stream.of("--help", "--version"))
            .filter(
                command ->
                    !command.isEmpty() && isClose(word, command.replace("-", ""), words.size()))
            .min(Comparator.comparingInt(command -> distance(word, command)));
    if (meant.isPresent()) {
      throw new UsageException(
          (meant.get().equals(words.getFirst())
                  ? "A command goes before its flags: deputy " + meant.get() + " ..."
                  : "There is no command '"
                      + words.getFirst()
                      + "'. Did you mean deputy "
                      + meant.get()
                      + "?")
              + asPrompt);
    }
    if (ELSEWHERE.contains(word) && words.size() == 1) {
      throw new UsageException(
          "Deputy has no command '"
              + word
              + "'; deputy --help lists those that it has."
              + asPrompt);
    }
  }

  /** Short commands are one letter away from everyday words, such as show from how. */
  private static boolean isClose(String word, String command, int words) {
    if (command.length() <= 4 && words > 1) {
      return words == 2
          && !command.equals("help")
          && word.length() == command.length()
          && distance(word, command) <= 1
          && word.charAt(0) == command.charAt(0);
    }
    return distance(word, command) <= (command.length() > 6 ? 2 : 1);
  }

  private static int distance(String word, String command) {
    return org.jline.utils.Levenshtein.distance(word, command);
  }
}
