package dev.deputy.definition;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.definition.Problem.Severity;
import dev.deputy.hook.Hook;
import dev.deputy.model.Effort;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolNames;
import dev.deputy.util.FrontMatter;
import dev.deputy.util.FrontMatter.Field;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Turns a header's fields into a definition. A restriction that cannot be read is an error; other
 * oddities are warnings.
 */
final class AgentParser {
  private static final List<String> RESTRICTIONS =
      List.of(
          "tools",
          "disallowedTools",
          "permissionMode",
          "maxTurns",
          "hooks",
          "isolation",
          "writes",
          "budget",
          "verify",
          "outputSchema");
  private static final List<String> OTHERS =
      List.of(
          "name",
          "description",
          "model",
          "effort",
          "skills",
          "mcpServers",
          "memory",
          "background",
          "color",
          "initialPrompt",
          "omitClaudeMd",
          "omitGitStatus",
          "resumable",
          "maxReportTokens",
          "autoCompactWindow");
  private static final Set<String> NOT_FOR_PLUGINS =
      Set.of("hooks", "mcpServers", "permissionMode", "initialPrompt");
  private static final Map<String, String> SPELLINGS =
      new HashMap<>(
          Map.of(
              "allowedtools",
              "tools",
              "tool",
              "tools",
              "disallowedtool",
              "disallowedTools",
              "disallowtools",
              "disallowedTools",
              "deniedtools",
              "disallowedTools",
              "maxturn",
              "maxTurns"));
  private static final String RESTRICTION_LINE =
      "((allowed.?)?" + String.join("|", RESTRICTIONS) + "|" + Hook.GUARD + ") *:";

  static {
    Stream.concat(RESTRICTIONS.stream(), OTHERS.stream())
        .forEach(name -> SPELLINGS.put(Text.key(name), name));
  }

  private final FrontMatter header;
  private final Origin origin;
  private final Map<String, Field> fields = new HashMap<>();
  private final List<Problem> problems = new ArrayList<>();

  AgentParser(FrontMatter header, Origin origin) {
    this.header = header;
    this.origin = origin;
  }

  static boolean isKnown(String key) {
    return SPELLINGS.containsKey(key);
  }

  AgentFile parse(String namePrefix) {
    sortFields();
    boolean plugin = origin.source() == Origin.Source.PLUGIN;
    String own =
        plugin && !fields.containsKey("name")
            ? Disk.name(Path.of(origin.where())).replaceFirst("(?i)\\.md$", "")
            : required("name", FieldValues::name);
    String name = namePrefix + own;
    var definition =
        new AgentDefinition(
            name,
            required("description", FieldValues::text),
            header.body(),
            origin,
            read("tools", FieldValues::toolList),
            or(read("disallowedTools", FieldValues::toolList), List.of()),
            optional("model", FieldValues::text),
            optional("effort", value -> FieldValues.choice(value, Effort.class)),
            optional("permissionMode", this::mode),
            optional("maxTurns", FieldValues::count),
            or(optional("skills", FieldValues::list), List.of()),
            or(optional("mcpServers", FieldValues::servers), Json.object()),
            or(optional("hooks", this::hooks), Json.object()),
            optional("memory", value -> FieldValues.choice(value, AgentDefinition.Memory.class)),
            flag("background", false),
            or(optional("isolation", FieldValues::isolation), false),
            optional("color", FieldValues::text),
            optional("initialPrompt", FieldValues::text),
            flag("omitClaudeMd", false),
            flag("omitGitStatus", false),
            flag("resumable", true),
            read("writes", FieldValues::patterns),
            read("budget", FieldValues::budget),
            read("outputSchema", this::schema),
            or(optional("maxReportTokens", FieldValues::count), 4000),
            optional("autoCompactWindow", FieldValues::count),
            read("verify", FieldValues::text));
    for (String entry :
        origin.source() == Origin.Source.FLAG ? List.<String>of() : definition.disallowedTools()) {
      if (!ToolNames.isPlausible(ToolNames.canonical(entry.split("[( ]", 2)[0]))) {
        report(
            requireNonNull(fields.get("disallowedTools")),
            Severity.WARNING,
            "disallowedTools: " + entry + " is no built-in tool. Check its spelling");
      }
    }
    List<String> lacking = ToolNames.unknownIn(requireNonNullElse(definition.tools(), List.of()));
    // A program may name tools of its own.
    if (!lacking.isEmpty() && origin.source() != Origin.Source.FLAG) {
      report(
          requireNonNull(fields.get("tools")),
          Severity.INFO,
          "tools: Deputy has no " + String.join(", ", lacking));
    }
    problems.sort(Comparator.comparingInt(Problem::line));
    boolean loads = problems.stream().noneMatch(problem -> problem.severity() == Severity.ERROR);
    return new AgentFile(
        origin, own.isEmpty() ? null : name, loads ? definition : null, List.copyOf(problems));
  }

  private void sortFields() {
    List<Field> unknown = new ArrayList<>();
    for (Field field : header.fields()) {
      String name = SPELLINGS.get(Text.key(field.key()));
      Field earlier = name == null ? null : fields.get(name);
      if (name == null) {
        unknown.add(field);
        if (Text.key(field.key()).equals(Text.key(Hook.GUARD))) {
          report(
              field, Severity.ERROR, field.key() + " guards nothing here. Indent it under hooks:");
        }
        if (field.value().has("tools") && !Text.key(field.key()).equals("metadata")) {
          report(
              field,
              Severity.WARNING,
              "tools under " + field.key() + " limits nothing. Unindent it");
        }
      } else if (origin.source() == Origin.Source.PLUGIN && NOT_FOR_PLUGINS.contains(name)) {
        report(field, Severity.WARNING, name + " is ignored in a plugin's agent");
      } else if (earlier == null) {
        fields.put(name, field);
        if (!name.equals(field.key())) {
          report(field, Severity.WARNING, field.key() + " is read as " + name);
        }
        if (field.raw()) {
          report(field, Severity.INFO, name + " is not valid YAML, so it is read as plain text");
        }
        if (field.raw()
            && Pattern.compile("(?im)^[ \\t]+" + RESTRICTION_LINE)
                .matcher(String.valueOf(Json.text(field.value())))
                .find()) {
          report(
              field,
              Severity.ERROR,
              "a restriction is indented under "
                  + name
                  + ", where it would limit nothing. Unindent it");
        }
      } else if (!earlier.value().equals(field.value())) {
        report(
            field,
            RESTRICTIONS.contains(name) ? Severity.ERROR : Severity.WARNING,
            name
                + " is already set on line "
                + earlier.line()
                + (name.equals("hooks")
                    ? ". Indent all that belongs under the first hooks:"
                    : ". Keep one of the two"));
      }
    }
    String opening = Text.first(header.body(), 2000);
    if (opening.contains("\n---")
        && opening
            .lines()
            .takeWhile(line -> line.matches("\\w[\\w-]*:.*|\\s+\\S.*"))
            .anyMatch(line -> line.matches("(?i)" + RESTRICTION_LINE + ".*"))) {
      problems.add(
          new Problem(
              1,
              Severity.ERROR,
              "a restriction stands after the header's closing ---, where it limits nothing. Remove that ---"));
    }
    if (!unknown.isEmpty()) {
      report(
          unknown.getFirst(),
          Severity.WARNING,
          "not supported, so ignored: " + unknown.stream().map(Field::key).collect(joining(", ")));
    }
  }

  /** The field's value, or null if it is absent or cannot be read. */
  private <T> @Nullable T read(String name, Function<JsonNode, T> reader) {
    Field field = fields.get(name);
    try {
      return field == null ? null : reader.apply(field.value());
    } catch (DeputyException | InvalidPathException e) {
      boolean fatal =
          RESTRICTIONS.contains(name) || name.equals("name") || name.equals("description");
      report(
          requireNonNull(field),
          fatal ? Severity.ERROR : Severity.WARNING,
          name + ": " + e.getMessage() + (fatal ? "" : ". It is ignored"));
      return null;
    }
  }

  /** As {@link #read}, but a field left blank is absent. */
  private <T> @Nullable T optional(String name, Function<JsonNode, T> reader) {
    Field field = fields.get(name);
    return field == null || field.value().isNull() || "".equals(Json.text(field.value()))
        ? null
        : read(name, reader);
  }

  private String required(String name, Function<JsonNode, String> reader) {
    if (!fields.containsKey(name)) {
      problems.add(
          new Problem(
              1, Severity.ERROR, "no " + name + ". Add a '" + name + ":' line to the header"));
    }
    return or(read(name, reader), "");
  }

  private boolean flag(String name, boolean fallback) {
    return or(
        optional(
            name,
            value ->
                switch (Text.key(FieldValues.text(value))) {
                  case "true", "yes", "on", "1" -> true;
                  case "false", "no", "off", "0" -> false;
                  default -> throw new DeputyException("write true or false");
                }),
        fallback);
  }

  private static <T> T or(@Nullable T value, T fallback) {
    return value == null ? fallback : value;
  }

  private PermissionMode mode(JsonNode value) {
    if (!Text.key(FieldValues.text(value)).equals("none")) {
      return PermissionMode.parse(FieldValues.text(value));
    }
    report(
        requireNonNull(fields.get("permissionMode")),
        Severity.WARNING,
        "permissionMode none is read as default");
    return PermissionMode.DEFAULT;
  }

  private JsonNode hooks(JsonNode value) {
    List<String> odd = new ArrayList<>();
    var unused = Hook.parse(value, origin.where(), odd::add);
    if (!odd.isEmpty()) {
      report(requireNonNull(fields.get("hooks")), Severity.WARNING, String.join("; ", odd));
    }
    return value;
  }

  /** A path is tried beside the agent's file, then from its project. */
  private JsonNode schema(JsonNode value) {
    JsonNode schema = value;
    if (!value.isObject()) {
      Path beside =
          Path.of(origin.where())
              .toAbsolutePath()
              .resolveSibling(
                  FieldValues.text(value).startsWith("{") ? "" : FieldValues.text(value));
      Path base =
          Files.exists(beside) || origin.folder() == null
              ? Path.of(origin.where()).toAbsolutePath().resolveSibling("")
              : origin.folder();
      if (origin.folder() != null
          && !FieldValues.text(value).startsWith("{")
          && !Disk.real(base.resolve(FieldValues.text(value))).startsWith(origin.folder())) {
        throw new DeputyException("keep the schema file inside " + origin.folder());
      }
      schema = Json.inlineOrFile(FieldValues.text(value), base, "the schema");
    }
    return schema;
  }

  private void report(Field field, Severity severity, String message) {
    problems.add(new Problem(field.line(), severity, message));
  }
}
