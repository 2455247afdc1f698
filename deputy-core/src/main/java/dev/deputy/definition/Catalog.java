package dev.deputy.definition;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The agents on offer at one moment.
 *
 * @param files every source, strongest first, whether it loads or not
 * @param winners the source that holds each name. A broken file keeps its name, so that a looser
 *     agent of that name cannot take its place
 * @param version grows whenever a file changes
 */
public record Catalog(List<AgentFile> files, SortedMap<String, AgentFile> winners, long version) {
  /** Past this in all, a model is shown only the start of each description. */
  public static final int DESCRIPTION_TOKENS = 15_000;

  public static Catalog of(List<AgentFile> files, long version) {
    SortedMap<String, AgentFile> winners = new TreeMap<>();
    for (AgentFile file : files) {
      if (file.name() != null) {
        winners.putIfAbsent(file.name(), file);
      }
    }
    return new Catalog(files, winners, version);
  }

  public List<AgentDefinition> agents() {
    return winners.values().stream()
        .map(AgentFile::definition)
        .filter(Objects::nonNull)
        .map(Objects::requireNonNull)
        .toList();
  }

  /** The agent of this name, in any letter case, or an error that lists the known ones. */
  public AgentDefinition get(String name) {
    AgentFile file = winners.get(name);
    if (file == null) {
      String key = Text.key(name.equals("claude-code-guide") ? "deputy-guide" : name);
      List<AgentFile> alike =
          winners.entrySet().stream()
              .filter(entry -> Text.key(entry.getKey()).equals(key))
              .map(Map.Entry::getValue)
              .toList();
      file = alike.size() == 1 ? alike.getFirst() : null;
    }
    if (file == null) {
      throw new DeputyException(
          "There is no agent named '"
              + name
              + "'. Known agents: "
              + Text.line(
                  agents().stream().map(AgentDefinition::name).collect(joining(", ")), 2000));
    }
    if (file.definition() == null) {
      throw new DeputyException(
          "The agent '"
              + name
              + "' does not load. "
              + file.describe(
                  file.problems().stream()
                      .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                      .findFirst()
                      .orElseThrow()));
    }
    return file.definition();
  }

  /** Whether a stronger source has taken this file's name. */
  public boolean isShadowed(AgentFile file) {
    return file.name() != null && !file.equals(winners.get(file.name()));
  }
}
