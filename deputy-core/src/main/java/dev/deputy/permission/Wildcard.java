package dev.deputy.permission;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Matching where {@code *} stands for any text and nothing else is special. It never backtracks.
 */
public final class Wildcard {
  private Wildcard() {}

  public static boolean matches(String pattern, String text) {
    if (pattern.indexOf('*') < 0) {
      return pattern.equals(text);
    }
    String[] parts = pattern.split("\\*", -1);
    int end = text.length() - parts[parts.length - 1].length();
    int at = parts[0].length();
    if (end < at || !text.startsWith(parts[0]) || !text.endsWith(parts[parts.length - 1])) {
      return false;
    }
    for (int i = 1; i < parts.length - 1; i++) {
      int found = text.indexOf(parts[i], at);
      at = found + parts[i].length();
      if (found < 0 || at > end) {
        return false;
      }
    }
    return true;
  }

  /**
   * As in {@code Bash(...)}: a closing {@code " *"} or {@code ":*"} also matches the bare command.
   */
  static boolean matchesCommand(String written, String command) {
    String pattern =
        written.endsWith(":*") ? written.substring(0, written.length() - 2) + " *" : written;
    return matches(pattern, command)
        || (pattern.endsWith(" *")
            && pattern.indexOf('*') == pattern.length() - 1
            && pattern.equals(command + " *"));
  }

  /**
   * A leading {@code *.} is any depth of subdomains; any other {@code *} stays within one label.
   */
  static boolean matchesHost(String pattern, String host) {
    List<String> wanted = List.of(pattern.toLowerCase(Locale.ROOT).split("\\."));
    List<String> labels = List.of(host.toLowerCase(Locale.ROOT).split("\\."));
    int extra = labels.size() - wanted.size();
    return !wanted.isEmpty()
        && (extra == 0 || (extra > 0 && wanted.getFirst().equals("*")))
        && IntStream.range(0, wanted.size())
            .allMatch(i -> matches(wanted.get(i), labels.get(i + extra)));
  }
}
