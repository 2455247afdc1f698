package dev.deputy.permission;

import dev.deputy.base.Disk;
import dev.deputy.process.ReadOnly;
import dev.deputy.process.Script;
import dev.deputy.process.Script.Command;
import dev.deputy.process.Script.Word;
import dev.deputy.tool.Effect;
import dev.deputy.util.Glob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Works out what one command line needs: each command in it, and each file that those name. */
final class CommandAccess {
  private static final Set<String> FILE_COMMANDS =
      Set.of("mkdir", "touch", "rm", "rmdir", "mv", "cp", "tee", "sed");
  private static final int MAX_MATCHES = 10_000;
  private static final int MAX_FOLDERS = 32;

  private final WorkingFolder workingFolder;
  private final List<RequiredAccess> needs =
      new ArrayList<>(List.of(new RequiredAccess.Use("", true)));
  private final List<Path> trees = new ArrayList<>();
  private final Set<RequiredAccess> doubtful = new HashSet<>();
  private final Set<RequiredAccess> certain = new HashSet<>();

  /** Every folder that the shell might be in: a cd may have failed, or been in a subshell. */
  private final Set<Path> folders = new LinkedHashSet<>();

  CommandAccess(WorkingFolder workingFolder) {
    this.workingFolder = workingFolder;
    folders.add(workingFolder.cwd());
  }

  Action of(String tool, JsonNode input, Effect.Runs runs) {
    Script script = Script.parse(runs.command());
    if (script.clarity() != Script.Clarity.PLAIN) {
      needs.add(new RequiredAccess.Unknown());
    }
    script.commands().forEach(this::add);
    Set<Path> redirected = new HashSet<>();
    for (Script.Redirect redirect : script.redirects()) {
      if (redirect.target().value() == null || redirect.target().glob()) {
        needs.add(new RequiredAccess.Unknown());
      }
      for (Path path : paths(redirect.target())) {
        needs.add(workingFolder.touch(path, redirect.writes()));
        certain.add(needs.getLast());
        if (redirect.writes()) {
          redirected.add(Disk.real(path));
        }
      }
    }
    doubtful.removeAll(certain);
    return new Action(
        tool, input, runs, needs, script, trees, redirected, doubtful, List.copyOf(folders));
  }

  private void add(Command command) {
    // Git obeys the configuration of whatever repository it finds itself in.
    boolean readOnly =
        ReadOnly.is(command)
            && !(command.program().equals("git")
                && folders.stream()
                    .anyMatch(folder -> !Disk.real(folder).equals(workingFolder.cwd())));
    boolean edits = !readOnly && FILE_COMMANDS.contains(command.program());
    needs.add(new RequiredAccess.Run(command, readOnly, edits && isPlainEdit(command)));
    if (edits) {
      addEdited(command);
    } else if (ReadOnly.takesFiles(command)) {
      addRead(command, readOnly);
    }
    if (command.program().matches("cd|pushd|popd")) {
      changeFolder(command);
    }
  }

  /** Whether the operands are all that a file command touches. */
  private static boolean isPlainEdit(Command command) {
    List<String> arguments = command.arguments().stream().map(Word::text).toList();
    if (command.altered() || command.words().stream().anyMatch(word -> word.value() == null)) {
      return false;
    }
    if (command.program().equals("sed")) {
      return arguments.size() > 2
          && arguments.get(0).equals("-i")
          && arguments.get(1).matches("s/[^/\\\\\\[\n]*/[^/\\\\\n]*/[gI]*")
          && arguments.stream().skip(2).noneMatch(each -> each.startsWith("-"));
    }
    return arguments.stream()
        .noneMatch(each -> each.startsWith("-") && !each.matches("-[rRfpavn]+|--"));
  }

  private void addEdited(Command command) {
    List<Word> operands =
        command.arguments().stream()
            .filter(word -> !word.text().startsWith("-") || word.text().contains("/"))
            .skip(command.program().equals("sed") ? 1 : 0)
            .toList();
    boolean inPlace =
        !command.program().equals("sed")
            || command.arguments().stream()
                .anyMatch(word -> word.text().matches("-[a-zA-Z]*i.*|--in-place.*"));
    boolean transfers = command.program().matches("cp|mv");
    for (int i = 0; i < operands.size(); i++) {
      boolean source = transfers && i < operands.size() - 1;
      for (Path path : paths(operands.get(i))) {
        needs.add(
            workingFolder.touch(path, inPlace && !(source && command.program().equals("cp"))));
        if (Files.isDirectory(path) && (source || command.program().equals("rm"))) {
          trees.add(Disk.real(path));
        }
        for (Path target : source ? paths(operands.getLast()) : List.<Path>of()) {
          addTransferred(path, target);
        }
      }
    }
  }

  /**
   * Any argument that names an existing file counts as read, which spares knowing each program's
   * options.
   */
  private void addRead(Command command, boolean readOnly) {
    boolean namesFolder = false;
    List<Word> operands = withoutPattern(command);
    for (Word word : operands) {
      for (Word candidate : readOnly ? embedded(word) : List.of(word)) {
        for (Path path : paths(candidate)) {
          // The "/" in cut -d/ is a folder, but cut cannot look into one.
          boolean opaque =
              readOnly
                  && Files.isDirectory(path)
                  && !ReadOnly.readsTrees(command)
                  && command.program().matches("cut|sort|uniq|[ef]?grep");
          if (!Files.exists(path) || path.toString().equals("/dev/null") || opaque) {
            continue;
          }
          if (readOnly && word.glob() && Disk.name(path).startsWith("-")) {
            needs.add(new RequiredAccess.Unknown());
          }
          needs.add(workingFolder.touch(path, false));
          boolean printed =
              !word.glob()
                  && candidate.equals(word)
                  && !command.program().matches("ls|find|du|stat|test|tree|realpath|readlink");
          (printed ? certain : doubtful).add(needs.getLast());
          if (ReadOnly.readsTrees(command) && Files.isDirectory(path)) {
            trees.add(Disk.real(path));
            namesFolder |=
                operands.size() < command.arguments().size()
                    && !word.text().startsWith("-")
                    && !takesValue(command, word);
          }
        }
      }
    }
    if (ReadOnly.readsTrees(command) && !namesFolder && !command.program().equals("diff")) {
      folders.forEach(folder -> trees.add(Disk.real(folder)));
    }
  }

  /** The arguments, less a first operand that is surely a pattern or a program. */
  private static List<Word> withoutPattern(Command command) {
    List<Word> arguments = new ArrayList<>(command.arguments());
    if (command.program().matches("[ef]?grep|rg|awk|jq")
        && arguments.stream()
            .map(Word::text)
            .noneMatch(each -> each.matches("(?s)-\\w*[ef].*|--(f|reg|type-l).*"))) {
      arguments.stream()
          .filter(word -> !word.text().startsWith("-") && !takesValue(command, word))
          .findFirst()
          .filter(word -> word.value() != null && !word.glob())
          .ifPresent(arguments::remove);
    }
    return arguments;
  }

  /** Whether the word may be the value of the option before it. */
  private static boolean takesValue(Command command, Word word) {
    String before = command.words().get(command.arguments().indexOf(word)).text();
    return before.matches("-\\w*[ABCDdgjMmrTt]|--[^=]+")
        && !(before.matches("-\\w*r") && !command.program().equals("rg"));
  }

  /** A path can also sit in {@code --file=PATH}, {@code -fPATH} or git's {@code HEAD:PATH}. */
  private static List<Word> embedded(Word word) {
    String text = word.text();
    List<Word> candidates = new ArrayList<>(List.of(word));
    for (int i = 1; i < Math.min(text.length(), 64); i++) {
      boolean afterShortOptions = i > 1 && text.substring(0, i).matches("-[a-zA-Z]+");
      if ((afterShortOptions || "=:".indexOf(text.charAt(i - 1)) >= 0)
          && !text.startsWith("//", i)) {
        candidates.add(new Word(text.substring(i), text.substring(i), false));
      }
    }
    return candidates;
  }

  private void changeFolder(Command command) {
    boolean known =
        command.arguments().size() == 1
            && command.arguments().getFirst().value() != null
            && !command.arguments().getFirst().text().startsWith("-");
    for (Path path : known ? paths(command.arguments().getFirst()) : List.<Path>of()) {
      // bash takes ".." in a cd by the letter, not through links.
      for (Path folder : new LinkedHashSet<>(List.of(path.normalize(), Disk.real(path)))) {
        if (folders.size() < MAX_FOLDERS) {
          folders.add(folder);
        } else {
          known = false;
        }
        if (Files.exists(folder)) {
          needs.add(workingFolder.touch(folder, false));
        }
      }
    }
    if (!known) {
      needs.add(new RequiredAccess.Unknown());
    }
  }

  /** The paths that a word may mean, with globs expanded. */
  private List<Path> paths(Word word) {
    if (word.value() == null) {
      return guesses(word).stream().flatMap(guess -> paths(guess).stream()).toList();
    }
    List<Path> paths = new ArrayList<>();
    String value = word.value();
    if (value == null || value.isEmpty() || value.length() > 1024 || value.indexOf(0) >= 0) {
      return paths;
    }
    for (Path folder : folders) {
      Path path =
          word.source().startsWith("~")
              ? workingFolder.host().resolve(folder, value)
              : folder.resolve(value);
      paths.addAll(word.glob() ? expand(path) : List.of(path));
    }
    return paths;
  }

  /**
   * What a computed word most likely means, so that deny rules see it. Only the two usual variables
   * and one pair of braces are followed.
   */
  private List<Word> guesses(Word word) {
    String text =
        word.source()
            .replaceAll("[\"']", "")
            .replaceFirst("^\\$(HOME|\\{HOME})(?=/|$)", "~")
            .replaceFirst("^\\$(PWD|\\{PWD})(?=/|$)", ".");
    Matcher braces = Pattern.compile("([^{]*)\\{([^{}]*)}(.*)").matcher(text);
    Stream<String> texts =
        braces.matches()
            ? Stream.of(braces.group(2).split(",", -1))
                .limit(MAX_FOLDERS)
                .map(part -> braces.group(1) + part + braces.group(3))
            : Stream.of(text);
    return texts
        .filter(guess -> !guess.matches("(?s).*[$`(].*"))
        .map(guess -> new Word(guess, guess, !Glob.isLiteral(guess)))
        .toList();
  }

  /** Each file that a copy or move would create or replace. */
  private void addTransferred(Path source, Path target) {
    Path destination = Files.isDirectory(target) ? target.resolve(Disk.name(source)) : target;
    needs.add(workingFolder.touch(destination, true));
    try (Stream<Path> inside = Files.isDirectory(source) ? Files.walk(source) : Stream.empty()) {
      List<Path> files = inside.limit(MAX_MATCHES).toList();
      files.forEach(
          file ->
              needs.add(workingFolder.touch(destination.resolve(source.relativize(file)), true)));
      if (files.size() == MAX_MATCHES) {
        needs.add(new RequiredAccess.Unknown());
      }
    } catch (IOException | UncheckedIOException unreadable) {
      needs.add(new RequiredAccess.Unknown());
    }
  }

  /** A superset of bash's expansion: a bracket or brace matches anything. */
  private List<Path> expand(Path pattern) {
    Path start = pattern.startsWith(workingFolder.cwd()) ? workingFolder.cwd() : Path.of("/");
    List<Path> matches = List.of(start);
    for (int i = start.getNameCount(); i < pattern.getNameCount(); i++) {
      String name = pattern.getName(i).toString();
      String wide = name.replaceAll("(?s)\\[.*]|\\?", "*");
      matches =
          matches.stream()
              .flatMap(
                  folder ->
                      !wide.contains("*")
                          ? Stream.of(folder.resolve(name))
                          : Stream.concat(
                                  Files.isReadable(folder)
                                      ? Disk.list(folder).stream()
                                      : Stream.empty(),
                                  Stream.of(folder.resolve("..")))
                              .filter(
                                  entry ->
                                      Wildcard.matches(wide, Disk.name(entry))
                                          && (name.startsWith(".")
                                              || !Disk.name(entry).startsWith("."))))
              .limit(MAX_MATCHES)
              .toList();
    }
    if (matches.size() == MAX_MATCHES) {
      needs.add(new RequiredAccess.Unknown());
    }
    return matches.isEmpty() ? List.of(pattern) : matches;
  }
}
