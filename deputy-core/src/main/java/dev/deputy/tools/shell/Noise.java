package dev.deputy.tools.shell;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes out of a command's output what only a terminal needs, and folds what repeats. Each fold is
 * marked.
 */
final class Noise {
  private static final int LEAST_REPEATS = 5;
  private static final Pattern ESCAPE =
      Pattern.compile("\\e(?:\\[[0-?]*+[ -/]*+[@-~]|][^\\a\\e\\n]*+(?:\\a|\\e\\\\)|\\(B)");
  private static final Pattern BACK_TO_START = Pattern.compile("\\r|\\e\\[[01]?G");
  private static final Pattern PROGRESS =
      Pattern.compile(
          "\\d ?%|(?<![\\d/])\\d+/\\d+(?![\\d/])|\\bETA\\b|\\d ?[kKMG]i?B|[\u2800-\u28FF█]|\\e\\[[02]?K");

  /** Cells of a table. */
  private static final Pattern ROW = Pattern.compile("[;\t].*[;\t]|,\\S.*,\\S|^\\S+,\\S+$");

  private Noise() {}

  static String fold(String output) {
    var folded = new StringJoiner("\n");
    String last = null;
    int repeats = 0;
    for (String raw : output.split("\n", -1)) {
      String line = raw.indexOf('\r') < 0 && raw.indexOf('\033') < 0 ? raw : shown(raw);
      if (!line.equals(last)) {
        add(last, repeats, folded);
        repeats = 0;
      }
      last = line;
      repeats++;
    }
    add(last, repeats, folded);
    return folded.toString();
  }

  private static void add(@Nullable String line, int repeats, StringJoiner folded) {
    boolean folds =
        line != null && repeats >= LEAST_REPEATS && (long) line.length() * repeats > 200;
    for (int i = 0; i < (folds ? 1 : repeats); i++) {
      folded.add(line);
    }
    if (folds) {
      folded.add("[That line comes " + repeats + " times in a row]");
    }
  }

  /**
   * A carriage return may also end the rows of an old file, so only a progress line's earlier
   * states are dropped.
   */
  private static String shown(String line) {
    List<String> states =
        Stream.of(BACK_TO_START.split(line)).filter(state -> !plain(state).isBlank()).toList();
    Map<String, List<String>> alike =
        states.stream()
            .filter(state -> PROGRESS.matcher(state).find() && !ROW.matcher(plain(state)).find())
            .collect(
                Collectors.groupingBy(
                    state -> plain(state).replaceAll("\\P{L}|\\b[kKMG]i?B\\b", "")));
    Set<String> redrawn =
        alike.values().stream()
            .filter(group -> group.size() > 2)
            .flatMap(
                group ->
                    group.subList(0, group.size() - 1).stream()
                        .filter(state -> !state.equals(group.getLast())))
            .collect(toSet());
    return redrawn.isEmpty()
        ? plain(line)
        : states.stream()
                .filter(state -> !redrawn.contains(state))
                .map(Noise::plain)
                .distinct()
                .collect(joining("\n"))
            + " [redrawn "
            + states.size()
            + " times]";
  }

  private static String plain(String text) {
    return ESCAPE.matcher(text).replaceAll("");
  }
}
