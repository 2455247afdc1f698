package dev.deputy.event;

import static java.util.stream.Collectors.joining;

import dev.deputy.model.Usage;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the runtime saw an agent and its descendants do.
 *
 * @param changed the files that file tools and commands changed
 * @param opaque how many commands and outside tools ran that may have changed other files
 * @param denied how many calls were refused, by tool
 * @param reads null for none; see {@link #filesRead}
 */
public record Tally(
    Usage usage,
    int calls,
    List<String> changed,
    int commands,
    int failedCommands,
    int opaque,
    Map<String, Integer> denied,
    @Nullable Integer reads) {
  public static final Tally NONE = of(Usage.NONE);

  public static final Tally ONE_CALL = new Tally(Usage.NONE, 1, List.of(), 0, 0, 0, Map.of());

  /** One call of this tool that was refused. */
  public static Tally denial(String tool) {
    return new Tally(Usage.NONE, 1, List.of(), 0, 0, 0, Map.of(tool, 1));
  }

  public Tally(
      Usage usage,
      int calls,
      List<String> changed,
      int commands,
      int failedCommands,
      int opaque,
      Map<String, Integer> denied) {
    this(usage, calls, changed, commands, failedCommands, opaque, denied, null);
  }

  /** How many calls of Read showed a file. */
  public int filesRead() {
    return reads == null ? 0 : reads;
  }

  public static Tally of(Usage usage) {
    return new Tally(usage, 0, List.of(), 0, 0, 0, Map.of());
  }

  public Tally plus(Tally other) {
    Map<String, Integer> allDenied = new TreeMap<>(denied);
    other.denied.forEach((tool, count) -> allDenied.merge(tool, count, Integer::sum));
    List<String> allChanged =
        other.changed.isEmpty()
            ? changed
            : Stream.concat(changed.stream(), other.changed.stream()).distinct().toList();
    return new Tally(
        usage.plus(other.usage),
        calls + other.calls,
        allChanged,
        commands + other.commands,
        failedCommands + other.failedCommands,
        opaque + other.opaque,
        allDenied,
        filesRead() + other.filesRead());
  }

  /** The refusals in words, such as "denied: Write x2"; empty if there were none. */
  public String denials() {
    return denied.isEmpty()
        ? ""
        : denied.entrySet().stream()
            .map(entry -> entry.getKey() + " x" + entry.getValue())
            .collect(joining(", ", "denied: ", ""));
  }
}
