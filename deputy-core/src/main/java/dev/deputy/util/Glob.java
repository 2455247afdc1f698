package dev.deputy.util;

import dev.deputy.base.DeputyException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** A pattern over slash-separated paths, with {@code * ** ? [a-z]} and {@code {a,b}}. */
public final class Glob {
  private static final String SPECIAL = "*?[{\\";
  private static final Pattern BRACES = Pattern.compile("\\{([^{}]*)}");

  private final Pattern regex;

  private Glob(Pattern regex) {
    this.regex = regex;
  }

  public static Glob of(String pattern) {
    return of(pattern, false);
  }

  public static Glob of(String pattern, boolean ignoreCase) {
    var regex = new StringBuilder();
    int braces = 0;
    for (int i = 0; i < pattern.length(); i++) {
      char c = pattern.charAt(i);
      int classEnd = c == '[' ? pattern.indexOf(']', i + 2) : -1;
      if (c == '*') {
        boolean opensSegment = i == 0 || "/{,".indexOf(pattern.charAt(i - 1)) >= 0;
        int first = i;
        while (pattern.startsWith("*", i + 1)) {
          i++;
        }
        boolean anyDepth = i > first && opensSegment;
        if (anyDepth && pattern.startsWith("/", i + 1)) {
          regex.append("(?:.*/)?");
          i++;
        } else {
          regex.append(anyDepth ? ".*" : "[^/]*");
        }
      } else if (c == '?') {
        regex.append("[^/]");
      } else if (classEnd > 0) {
        String members = pattern.substring(i + 1, classEnd).replaceAll("[\\\\\\[\\]&]", "\\\\$0");
        regex
            .append("(?!/)[")
            .append(members.startsWith("!") ? "^" + members.substring(1) : members)
            .append(']');
        i = classEnd;
      } else if (c == '{' && pattern.indexOf('}', i) > 0) {
        braces++;
        regex.append("(?:");
      } else if (braces > 0 && (c == ',' || c == '}')) {
        braces -= c == '}' ? 1 : 0;
        regex.append(c == ',' ? '|' : ')');
      } else {
        char literal = c == '\\' && i + 1 < pattern.length() ? pattern.charAt(++i) : c;
        regex
            .append(literal < 0x80 && !Character.isLetterOrDigit(literal) ? "\\" : "")
            .append(literal);
      }
    }
    try {
      return new Glob(
          Pattern.compile(
              regex.toString(),
              Pattern.DOTALL | (ignoreCase ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0)));
    } catch (PatternSyntaxException e) {
      throw new DeputyException("'" + pattern + "' is not a valid glob: check its [ ] and { }", e);
    }
  }

  /** The pattern without braces: one for each choice. Past a few, the rest becomes {@code **}. */
  public static List<String> alternatives(String pattern) {
    List<String> choices = List.of(pattern);
    for (int round = 0; round < 8 && choices.size() < 64; round++) {
      choices =
          choices.stream()
              .flatMap(
                  choice -> {
                    Matcher braces = BRACES.matcher(choice);
                    return braces.find()
                        ? Stream.of(braces.group(1).split(",", -1))
                            .map(
                                part ->
                                    choice.substring(0, braces.start())
                                        + part
                                        + choice.substring(braces.end()))
                        : Stream.of(choice);
                  })
              .toList();
    }
    return choices.stream()
        .map(choice -> choice.replaceFirst("[^/]*\\{.*}.*", "**"))
        .distinct()
        .toList();
  }

  public boolean matches(String path) {
    return regex.matcher(path).matches();
  }

  public static boolean isLiteral(String pattern) {
    return pattern.chars().noneMatch(c -> SPECIAL.indexOf(c) >= 0);
  }

  /** The leading folders that hold no wildcard, with a closing slash: where a search can start. */
  public static String fixedFolders(String pattern) {
    int end = 0;
    while (end < pattern.length() && SPECIAL.indexOf(pattern.charAt(end)) < 0) {
      end++;
    }
    return pattern.substring(0, pattern.lastIndexOf('/', end - 1) + 1);
  }
}
