package dev.deputy.cli.terminal;

import dev.deputy.Deputy;
import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.definition.SkillInfo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** Completes {@code /commands}, skills, {@code @agent-names} and {@code @files}. */
record Completions(Deputy deputy) implements Completer {
  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    String word = line.word();
    if (word.startsWith("/") && line.wordIndex() == 0) {
      Stream.of(Slash.values())
          .forEach(command -> add("/" + command.word(), command.help, true, candidates));
      deputy.skills().stream()
          .filter(SkillInfo::isForUser)
          .forEach(
              skill ->
                  add(
                      "/" + skill.name(),
                      (skill.argumentHint() + " " + skill.description()).strip(),
                      true,
                      candidates));
    } else if (word.contains("@")) {
      // Chinese puts no space before a mention.
      String lead = word.substring(0, word.lastIndexOf('@') + 1);
      deputy
          .agents()
          .agents()
          .forEach(
              agent -> add(lead + "agent-" + agent.name(), agent.description(), true, candidates));
      String typed = word.substring(0, Math.max(lead.length(), word.lastIndexOf('/') + 1));
      Path folder = deputy.folder().resolve(typed.substring(lead.length()));
      for (Path entry : Files.isReadable(folder) ? Disk.list(folder) : List.<Path>of()) {
        if (!Disk.name(entry).startsWith(".") || word.startsWith(".", typed.length())) {
          add(
              typed + Disk.name(entry) + (Files.isDirectory(entry) ? "/" : ""),
              "",
              !Files.isDirectory(entry),
              candidates);
        }
      }
    }
  }

  private static void add(String value, String help, boolean whole, List<Candidate> candidates) {
    candidates.add(
        new Candidate(
            Text.visible(value),
            Text.visible(value),
            null,
            help.isEmpty() ? null : Text.visible(Text.line(help, 50)),
            null,
            null,
            whole));
  }
}
