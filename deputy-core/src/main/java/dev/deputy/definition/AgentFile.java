package dev.deputy.definition;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.TextFile;
import dev.deputy.util.FrontMatter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/**
 * One source of an agent, judged alone.
 *
 * @param definition null if it does not load
 * @param name the name that it claims, even if it does not load
 */
public record AgentFile(
    Origin origin,
    @Nullable String name,
    @Nullable AgentDefinition definition,
    List<Problem> problems) {
  private static final int MAX_BYTES = 1 << 20;

  public static AgentFile read(Path file, Origin origin, String namePrefix) {
    try {
      return parse(TextFile.read(file, MAX_BYTES).text(), origin, namePrefix);
    } catch (IOException e) {
      return failed(
          origin,
          Problem.Severity.ERROR,
          DeputyException.describe(e).replace(file.toString(), "the file"));
    }
  }

  public static AgentFile parse(String text, Origin origin, String namePrefix) {
    try {
      FrontMatter header = FrontMatter.parse(text, AgentParser::isKnown);
      if (header.present()) {
        return new AgentParser(header, origin).parse(namePrefix);
      }
      boolean readme =
          origin
              .where()
              .matches("(?is)(.*/)?(readme|claude|agents|license|changelog|contributing)[^/]*");
      return failed(
          origin,
          readme ? Problem.Severity.INFO : Problem.Severity.ERROR,
          "no header. Start the file with ---, then name: and description: lines, then ---");
    } catch (DeputyException e) {
      String name =
          Pattern.compile("(?im)^name: *[\"']?([^\"'\\r\\n]+)")
              .matcher(text)
              .results()
              .map(line -> namePrefix + line.group(1).strip())
              .findFirst()
              .orElse(null);
      return new AgentFile(
          origin,
          name,
          null,
          List.of(new Problem(1, Problem.Severity.ERROR, DeputyException.describe(e))));
    }
  }

  /**
   * An agent from JSON, as {@code --agents} gives it: the fields, with the body as {@code prompt}.
   */
  public static AgentFile of(String name, JsonNode json, Origin origin) {
    List<FrontMatter.Field> fields =
        new ArrayList<>(List.of(new FrontMatter.Field("name", StringNode.valueOf(name), 1, false)));
    for (var member : json.properties()) {
      if (!member.getKey().equals("prompt") && !member.getKey().equals("name")) {
        fields.add(new FrontMatter.Field(member.getKey(), member.getValue(), 1, false));
      }
    }
    return new AgentParser(new FrontMatter(fields, Json.text(json, "prompt"), true), origin)
        .parse("");
  }

  public static AgentFile failed(Origin origin, Problem.Severity severity, String message) {
    return new AgentFile(origin, null, null, List.of(new Problem(1, severity, message)));
  }

  /** The problem as one line, with its file and line number. */
  public String describe(Problem problem) {
    return origin.where()
        + ":"
        + problem.line()
        + ": "
        + Json.name(problem.severity())
        + ": "
        + problem.message();
  }
}
