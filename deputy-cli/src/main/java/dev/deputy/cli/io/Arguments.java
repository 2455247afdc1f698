package dev.deputy.cli.io;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.tool.ToolNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A parsed command line. It is not picocli's work, because that takes 48 ms to start. */
public final class Arguments {
  /**
   * Claude Code's flags that change nothing that matters here, and whether each takes a value. They
   * get a notice.
   */
  private static final Map<String, Boolean> UNSUPPORTED =
      Map.of(
          "--betas",
          true,
          "--autocompact",
          true,
          "--name",
          true,
          "-n",
          true,
          "--thinking",
          true,
          "--thinking-display",
          true,
          "--max-thinking-tokens",
          true,
          "--include-hook-events",
          false,
          "--session-mirror",
          false);

  private final Map<Flag, List<String>> values = new EnumMap<>(Flag.class);
  public final List<String> words = new ArrayList<>();
  public final List<String> ignored = new ArrayList<>();

  public Arguments(List<String> arguments, Set<Flag> known, Path cwd) {
    Deque<String> rest = new ArrayDeque<>(arguments);
    while (!rest.isEmpty()) {
      String argument = rest.remove();
      String name = argument.startsWith("--") ? argument.split("=", 2)[0] : argument;
      if (argument.equals("--")) {
        words.addAll(rest);
        return;
      } else if (!name.startsWith("-") || name.length() == 1 || name.contains(" ")) {
        words.add(argument);
      } else if (UNSUPPORTED.containsKey(name)) {
        ignored.add(name);
        if (UNSUPPORTED.get(name) && name.equals(argument)) {
          rest.poll();
        }
      } else {
        take(
            find(name, known),
            name.equals(argument) ? null : argument.substring(name.length() + 1),
            rest,
            cwd);
      }
    }
  }

  private static Flag find(String name, Set<Flag> known) {
    for (Flag flag : known) {
      if (flag.names().contains(name)) {
        return flag;
      }
    }
    String stem = Text.first(Text.key(name), 5);
    String alike =
        known.stream()
            .map(Flag::longName)
            .filter(other -> Text.key(other).startsWith(stem))
            .collect(joining(" or "));
    throw new UsageException(
        "There is no flag "
            + name
            + " here. "
            + (alike.isEmpty() ? "See --help." : "Did you mean " + alike + "?"));
  }

  private void take(Flag flag, @Nullable String attached, Deque<String> rest, Path cwd) {
    List<String> list = values.computeIfAbsent(flag, _ -> new ArrayList<>());
    if (flag.value.isEmpty()) {
      if (attached != null && flag != Flag.DEBUG) {
        throw new UsageException(flag.longName() + " takes no value.");
      }
      return;
    }
    if (attached == null
        && flag.value.startsWith("[")
        && (rest.isEmpty() || rest.element().startsWith("-"))) {
      return;
    }
    if (attached == null && rest.isEmpty()) {
      throw new UsageException(flag.longName() + " needs a value: " + flag.value + ".");
    }
    list.add(attached != null ? attached : rest.remove());
    while (flag.value.endsWith("...") && !rest.isEmpty() && isAnother(flag, rest.element(), cwd)) {
      list.add(rest.remove());
    }
  }

  /** A list ends where a word could not belong to it, so a prompt may follow one. */
  private static boolean isAnother(Flag flag, String word, Path cwd) {
    if (flag == Flag.ENV) {
      return word.matches("(?s)\\w+=.*");
    }
    if (flag.value.startsWith("TOOLS") || flag.value.startsWith("RULES")) {
      return !word.isBlank()
          && ToolNames.split(word).stream()
              .allMatch(
                  rule ->
                      rule.startsWith("mcp__")
                          || rule.matches("(?s)[A-Z]\\w+\\(.*\\)")
                          || ToolNames.BUILT_IN.contains(rule)
                          || rule.equals("Task"));
    }
    return word.startsWith("{")
        || (!word.startsWith("-")
            && !word.isEmpty()
            && word.length() < 1024
            && Files.exists(cwd.resolve(word)));
  }

  public boolean has(Flag flag) {
    return values.containsKey(flag);
  }

  public List<String> all(Flag flag) {
    return values.getOrDefault(flag, List.of());
  }

  /** The last value given. */
  public Optional<String> get(Flag flag) {
    return all(flag).isEmpty() ? Optional.empty() : Optional.of(all(flag).getLast());
  }

  public String required(Flag flag) {
    return get(flag)
        .orElseThrow(
            () ->
                new UsageException(
                    flag.longName() + " " + flag.value + " is required. See --help."));
  }

  public Optional<Integer> count(Flag flag) {
    return matching(flag, "0*[1-9]\\d{0,8}", "a whole number above zero").map(Integer::valueOf);
  }

  public Optional<Double> amount(Flag flag) {
    return matching(flag, "(?=.*[1-9])\\d*\\.?\\d+", "a number above zero, such as 0.50")
        .map(Double::valueOf);
  }

  public <E> Optional<E> choice(Flag flag, Class<E> type) {
    return get(flag).map(text -> choice(flag, text, type));
  }

  public static <E> E choice(Flag flag, String text, Class<E> type) {
    E constant = Json.constant(type, text);
    if (constant == null) {
      throw new UsageException(flag.longName() + " cannot be '" + text + "'. " + flag.help + ".");
    }
    return constant;
  }

  private Optional<String> matching(Flag flag, String regex, String what) {
    if (get(flag).filter(text -> !text.matches(regex)).isPresent()) {
      throw new UsageException(flag.longName() + " must be " + what + ".");
    }
    return get(flag);
  }

  /** The word at this place, or a fallback. */
  public String word(int index, String fallback) {
    return index < words.size() ? words.get(index) : fallback;
  }
}
