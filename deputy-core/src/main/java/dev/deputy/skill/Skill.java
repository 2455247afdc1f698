package dev.deputy.skill;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.definition.Origin;
import dev.deputy.tool.ToolNames;
import dev.deputy.util.FrontMatter;
import dev.deputy.util.Glob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Instructions that load on demand: a SKILL.md, or one file of a commands folder.
 *
 * @param folder where its other files are
 * @param paths the files that make it known to the model; none if it always is
 */
public record Skill(String name, Origin origin, Path folder, FrontMatter header, List<Glob> paths) {
  private static final Set<String> KNOWN =
      Set.of(
          "name",
          "description",
          "whentouse",
          "argumenthint",
          "arguments",
          "disablemodelinvocation",
          "userinvocable",
          "allowedtools",
          "disallowedtools",
          "context",
          "agent",
          "background",
          "hooks",
          "model",
          "effort",
          "paths",
          "shell");

  private static final Set<String> LABELS =
      Set.of("metadata", "license", "compatibility", "version");
  private static final Pattern COMMAND =
      Pattern.compile("(?ms)^```![ \\t]*\\n(.*?)\\n```|(?<=^|\\s)!`([^`\\n]+)`");
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "\\\\\\$(?=\\d|ARGUMENTS)|\\$ARGUMENTS\\[(\\d{1,4})]|\\$(\\d{1,4})(?![\\d]|[.,]\\d)|\\$\\{(CLAUDE_\\w+)}|\\$([A-Za-z_]\\w*)");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(\\S+)");

  /** Runs one inline command, and gives its output. */
  public interface Shell {
    String run(String command) throws IOException, InterruptedException;
  }

  static Skill read(String name, Path file, Origin origin) throws IOException {
    FrontMatter header =
        FrontMatter.parse(
            TextFile.read(file, 1 << 20).text(),
            key -> KNOWN.contains(key) || LABELS.contains(key));
    return new Skill(
        name, origin, requireNonNull(Disk.real(file).getParent()), header, header.globs("paths"));
  }

  public String description() {
    String written = (text("description") + " " + text("when_to_use")).strip();
    return Text.line(written.isEmpty() ? header.body().split("\n\n", 2)[0] : written, 1536);
  }

  /** A field as text; empty if it is absent. */
  public String text(String field) {
    return String.join(" ", Json.texts(header.get(field))).strip();
  }

  public boolean isOn(String field) {
    return text(field).matches("(?i)true|yes|on|1");
  }

  public boolean isForModel() {
    return !isOn("disable-model-invocation") && !isOn("hide-from-slash-command-tool");
  }

  public boolean isForUser() {
    return !text("user-invocable").matches("(?i)false|no|off|0");
  }

  public boolean forks() {
    return text("context").equalsIgnoreCase("fork");
  }

  /** A list of rules or names, however it is typed. */
  public List<String> list(String field) {
    return ToolNames.split(text(field).replaceAll("^\\[|]$", ""));
  }

  public boolean hasCommands() {
    return COMMAND.matcher(header.body()).find();
  }

  /** What it runs and grants, in a line. */
  public String powers() {
    Stream<String> commands =
        COMMAND
            .matcher(header.body())
            .results()
            .map(
                found ->
                    "runs `"
                        + requireNonNullElse(found.group(1), found.group(2)).replace('\n', ';')
                        + "`");
    return Stream.concat(
            commands,
            Stream.of(
                text("allowed-tools").isEmpty() ? "" : "allows " + text("allowed-tools"),
                header.get("hooks").isEmpty() ? "" : "hooks " + Json.write(header.get("hooks"))))
        .filter(part -> !part.isEmpty())
        .collect(joining("; "));
  }

  /** Whether loading it runs or grants something, and so needs trust and approval. */
  public boolean isActive() {
    return hasCommands() || !list("allowed-tools").isEmpty() || !header.get("hooks").isEmpty();
  }

  /**
   * The body, filled in. Commands are found first, so that neither an argument nor a command's
   * output can add one.
   */
  public String render(String arguments, Map<String, String> variables, Shell shell)
      throws IOException, InterruptedException {
    String body = header.body();
    var text = new StringBuilder();
    Matcher command = COMMAND.matcher(body);
    int at = 0;
    while (command.find()) {
      text.append(fill(body.substring(at, command.start()), arguments, variables));
      text.append(
          shell.run(
              fill(
                  requireNonNullElse(command.group(1), command.group(2)),
                  arguments,
                  variables,
                  true)));
      at = command.end();
    }
    text.append(fill(body.substring(at), arguments, variables));
    boolean placed = !fill(body, arguments, variables).equals(fill(body, "", variables));
    return text + (placed || arguments.isBlank() ? "" : "\n\nARGUMENTS: " + arguments);
  }

  public String fill(String text, String arguments, Map<String, String> variables) {
    return fill(text, arguments, variables, false);
  }

  /** Splits typed arguments at spaces outside quotes. */
  public static List<String> words(String arguments) {
    return WORD.matcher(arguments)
        .results()
        .map(
            word ->
                requireNonNullElse(word.group(1), requireNonNullElse(word.group(2), word.group())))
        .toList();
  }

  /** In a command, an argument is quoted to suit its place, so that it stays text. */
  private static String quoted(String value, List<String> words, String before) {
    String open =
        before
            .replaceAll("(?s)\\\\.|'[^']*'|\"(?:[^\"\\\\]|\\\\.)*+\"", "")
            .replaceFirst("(?s)^[^'\"]*", "");
    if (open.startsWith("\"")) {
      return value.replaceAll("[\"$`\\\\]", "\\\\$0");
    }
    UnaryOperator<String> inSingle = word -> word.replace("'", "'\\''");
    return open.startsWith("'")
        ? inSingle.apply(value)
        : words.stream()
            .map(word -> word.matches("[\\w./:=@,+-]*") ? word : "'" + inSingle.apply(word) + "'")
            .collect(joining(" "));
  }

  private String fill(
      String text, String arguments, Map<String, String> variables, boolean inCommand) {
    List<String> words = words(arguments);
    List<String> names = list("arguments");
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            found -> {
              String position = found.group(1) != null ? found.group(1) : found.group(2);
              int named = found.group(4) == null ? -1 : names.indexOf(found.group(4));
              String value = found.group();
              if (position != null) {
                value =
                    Integer.parseInt(position) < words.size()
                        ? words.get(Integer.parseInt(position))
                        : value;
              } else if (found.group(3) != null) {
                value = variables.getOrDefault(found.group(3), value);
              } else if (named >= 0) {
                value = named < words.size() ? words.get(named) : "";
              } else if (found.group(4) == null) {
                value = "$";
              } else if (found.group(4).equals("ARGUMENTS")) {
                value = arguments;
              }
              boolean argument =
                  found.group(3) == null
                      && !found.group().endsWith("$")
                      && !value.equals(found.group());
              return Matcher.quoteReplacement(
                  inCommand && argument
                      ? quoted(
                          value,
                          found.group().equals("$ARGUMENTS") ? words : List.of(value),
                          text.substring(0, found.start()))
                      : value);
            });
  }
}
