package dev.deputy.cli.terminal;

import dev.deputy.Deputy;
import dev.deputy.base.Text;
import dev.deputy.definition.SkillInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/**
 * Completes {@code /commands}, skills, {@code @agent-names}, and {@code @files} by any part of
 * their path.
 */
final class Completions extends org.jline.reader.impl.CompletionMatcherImpl implements Completer {
  private static final int FILES_SEARCHED = 100_000;
  private static final int FILES_OFFERED = 30;

  private final Deputy deputy;
  private String word = "";

  Completions(Deputy deputy) {
    this.deputy = deputy;
  }

  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    word = line.word();
    if (word.startsWith("/") && line.wordIndex() == 0) {
      Stream.of(Slash.values())
          .forEach(command -> add("/" + command.word(), command.help, candidates));
      deputy.skills().stream()
          .filter(SkillInfo::isForUser)
          .forEach(
              skill ->
                  add(
                      "/" + skill.name(),
                      (skill.argumentHint() + " " + skill.description()).strip(),
                      candidates));
    } else if (word.contains("@")) {
      // Chinese puts no space before a mention.
      String lead = word.substring(0, word.lastIndexOf('@') + 1);
      String part = word.substring(lead.length()).replace("\"", "").toLowerCase(Locale.ROOT);
      deputy.agents().agents().stream()
          .filter(agent -> ("agent-" + agent.name()).toLowerCase(Locale.ROOT).startsWith(part))
          .forEach(agent -> add(lead + "agent-" + agent.name(), agent.description(), candidates));
      if (!part.startsWith("agent-") || candidates.isEmpty()) {
        files(part)
            .forEach(
                path ->
                    add(
                        lead + (path.matches(".*[\\s，。、？！@].*") ? '"' + path + '"' : path),
                        "",
                        candidates));
      }
    }
  }

  /** Those with the part in their own name come first. */
  private List<String> files(String part) {
    try {
      return deputy.files(FILES_SEARCHED).stream()
          .filter(path -> path.toLowerCase(Locale.ROOT).contains(part))
          .sorted(
              Comparator.comparing(
                      (String path) ->
                          path.toLowerCase(Locale.ROOT).indexOf(part, path.lastIndexOf('/')) < 0)
                  .thenComparing(path -> path.startsWith("."))
                  .thenComparingInt(String::length))
          .limit(FILES_OFFERED)
          .toList();
    } catch (IOException interrupted) {
      return List.of();
    }
  }

  /** Mentions are chosen already, and need not start with what was typed. */
  @Override
  public List<Candidate> matches(List<Candidate> candidates) {
    List<Candidate> usual = super.matches(candidates);
    return word.contains("@") ? new ArrayList<>(candidates) : usual;
  }

  @Override
  public String getCommonPrefix() {
    return word.contains("@") ? "" : super.getCommonPrefix();
  }

  private static void add(String value, String help, List<Candidate> candidates) {
    candidates.add(
        new Candidate(
            Text.visible(value),
            Text.visible(value),
            null,
            help.isEmpty() ? null : Text.visible(Text.line(help, 50)),
            null,
            null,
            true));
  }
}
