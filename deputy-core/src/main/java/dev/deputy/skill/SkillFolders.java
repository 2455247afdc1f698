package dev.deputy.skill;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.catalog.AgentFolders;
import dev.deputy.definition.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds skills and commands. The first to take a name keeps it. */
public final class SkillFolders {
  /** The name of the bundled skill that holds Deputy's manual. It is never listed. */
  public static final String MANUAL = "deputy-manual";

  private final SortedMap<String, Skill> found = new TreeMap<>();
  private final Consumer<String> notices;

  private SkillFolders(Consumer<String> notices) {
    this.notices = notices;
  }

  /** Unlike agents, the user's skills outrank the project's. */
  public static SortedMap<String, Skill> scan(
      List<AgentFolders.Folder> skills,
      List<AgentFolders.Folder> commands,
      Consumer<String> notices) {
    var scan = new SkillFolders(notices);
    Comparator<AgentFolders.Folder> rank =
        Comparator.comparingInt(
            folder ->
                List.of(
                        Origin.Source.MANAGED,
                        Origin.Source.USER,
                        Origin.Source.PROJECT,
                        Origin.Source.PLUGIN)
                    .indexOf(folder.source()));
    for (AgentFolders.Folder folder : skills.stream().sorted(rank).toList()) {
      Stream.concat(Stream.of(folder.path()), Disk.list(folder.path()).stream())
          .forEach(
              inner ->
                  Stream.of("SKILL.md", "skill.md")
                      .map(inner::resolve)
                      .filter(Files::isRegularFile)
                      .findFirst()
                      .ifPresent(file -> scan.add(Disk.name(inner), file, folder)));
    }
    for (AgentFolders.Folder folder : commands.stream().sorted(rank).toList()) {
      for (Path file :
          Disk.markdownBelow(
                  folder.path(), fault -> notices.accept(DeputyException.describe(fault)))
              .keySet()) {
        String name =
            file.equals(folder.path())
                ? Disk.name(file)
                : folder.path().relativize(file).toString().replace('/', ':');
        scan.add(name.substring(0, name.length() - ".md".length()), file, folder);
      }
    }
    return scan.found;
  }

  private void add(String own, Path file, AgentFolders.Folder folder) {
    String name = folder.plugin().isEmpty() ? own : folder.plugin() + ":" + own;
    String refusal = folder.refusal(file);
    try {
      if (refusal != null) {
        notices.accept(refusal);
      } else if (!found.containsKey(name)) {
        Skill skill =
            Skill.read(name, file, new Origin(folder.source(), file.toString(), folder.owner()));
        found.put(name, skill);
        if (skill.hasCommands() && !skill.text("shell").matches("(?i)(bash)?")) {
          notices.accept(
              file
                  + ": shell "
                  + skill.text("shell")
                  + " is not supported, so its commands run in bash.");
        }
      }
    } catch (IOException | DeputyException e) {
      notices.accept(file + " does not load: " + DeputyException.describe(e));
    }
  }

  /** The README, and each page that it links to. */
  public static String manual() {
    String readme = Text.resource(SkillFolders.class, "manual/README.md");
    return Pattern.compile("\\((docs/[\\w-]+\\.md)")
        .matcher(readme)
        .results()
        .map(link -> link.group(1))
        .distinct()
        .map(
            page ->
                "<page name=\""
                    + page
                    + "\">\n"
                    + Text.resource(SkillFolders.class, "manual/" + page)
                    + "</page>")
        .collect(joining("\n", readme + "\n", ""));
  }
}
