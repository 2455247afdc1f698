package dev.deputy.definition;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.FrontMatter;
import dev.deputy.base.FrontMatter.Field;
import dev.deputy.base.Glob;
import dev.deputy.base.Json;
import dev.deputy.base.Records;
import dev.deputy.base.Text;
import dev.deputy.definition.Problem.Severity;
import dev.deputy.hook.Hook;
import dev.deputy.model.Effort;
import dev.deputy.permission.Rule;
import dev.deputy.permission.ToolNames;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Files;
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
import tools.jackson.databind.node.ObjectNode;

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
  private static final Rule.Anchors ANYWHERE = new Rule.Anchors(Path.of("/"), Path.of("/"), null);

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
            : required("name", AgentParser::name);
    String name = namePrefix + own;
    var definition =
        new AgentDefinition(
            name,
            required("description", AgentParser::text),
            header.body(),
            origin,
            read("tools", AgentParser::toolList),
            or(read("disallowedTools", AgentParser::toolList), List.of()),
            optional("model", AgentParser::text),
            optional("effort", value -> choice(value, Effort.class)),
            optional("permissionMode", this::mode),
            optional("maxTurns", AgentParser::count),
            or(optional("skills", AgentParser::list), List.of()),
            or(optional("mcpServers", AgentParser::servers), Json.object()),
            or(optional("hooks", this::hooks), Json.object()),
            optional("memory", value -> choice(value, AgentDefinition.Memory.class)),
            flag("background", false),
            or(optional("isolation", AgentParser::isolation), false),
            optional("color", AgentParser::text),
            optional("initialPrompt", AgentParser::text),
            flag("omitClaudeMd", false),
            flag("omitGitStatus", false),
            flag("resumable", true),
            read("writes", AgentParser::patterns),
            read("budget", AgentParser::budget),
            read("outputSchema", this::schema),
            or(optional("maxReportTokens", AgentParser::count), 4000),
            optional("autoCompactWindow", AgentParser::count));
    for (String entry :
        origin.source() == Origin.Source.FLAG ? List.<String>of() : definition.disallowedTools()) {
      if (!ToolNames.isPlausible(ToolNames.canonical(entry.split("[( ]", 2)[0]))) {
        report(
            requireNonNull(fields.get("disallowedTools")),
            Severity.WARNING,
            "disallowedTools: " + entry + " is no built-in tool. Check its spelling");
      }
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
            name + " is already set on line " + earlier.line() + ". Keep one of the two");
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
    } catch (DeputyException e) {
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
                switch (Text.key(text(value))) {
                  case "true", "yes", "on", "1" -> true;
                  case "false", "no", "off", "0" -> false;
                  default -> throw new DeputyException("write true or false");
                }),
        fallback);
  }

  private static <T> T or(@Nullable T value, T fallback) {
    return value == null ? fallback : value;
  }

  private static String text(JsonNode value) {
    String text = Json.text(value);
    if (text == null || text.isBlank()) {
      throw new DeputyException(
          value.isContainer() ? "it must be text; put it in quotes" : "it is empty; fill it in");
    }
    return text.strip();
  }

  private static String name(JsonNode value) {
    String name = text(value);
    if (name.equals("fork")) {
      throw new DeputyException("fork is the name of a copy of the parent. Choose another");
    }
    if (name.length() > 256
        || name.contains(":")
        || name.chars().anyMatch(Character::isISOControl)) {
      throw new DeputyException("use one line of at most 256 characters, without ':'");
    }
    return name;
  }

  private static Integer count(JsonNode value) {
    if (!text(value).matches("0*[1-9]\\d{0,8}")) {
      throw new DeputyException("write a whole number above zero");
    }
    return Integer.valueOf(text(value));
  }

  private static <E> E choice(JsonNode value, Class<E> type) {
    E constant = Records.constant(type, text(value));
    if (constant == null) {
      throw new DeputyException("use one of " + String.join(", ", Records.names(type)));
    }
    return constant;
  }

  private PermissionMode mode(JsonNode value) {
    if (!Text.key(text(value)).equals("none")) {
      return PermissionMode.parse(text(value));
    }
    report(
        requireNonNull(fields.get("permissionMode")),
        Severity.WARNING,
        "permissionMode none is read as default");
    return PermissionMode.DEFAULT;
  }

  private static Boolean isolation(JsonNode value) {
    if (!Set.of("worktree", "none", "false").contains(Text.key(text(value)))) {
      throw new DeputyException("the only kind is worktree");
    }
    return Text.key(text(value)).equals("worktree");
  }

  /**
   * A YAML list, or text with commas. A flow list that YAML rejects, as it does {@code [*.md]}, is
   * read too.
   */
  private static List<String> list(JsonNode value) {
    if (value.isObject() || (value.isArray() && Json.texts(value).size() < value.size())) {
      throw new DeputyException("write a list of plain entries, such as [a, b]");
    }
    if (value.isArray()) {
      return Json.texts(value).stream()
          .map(String::strip)
          .filter(entry -> !entry.isEmpty())
          .toList();
    }
    String text = or(Json.text(value), "").strip();
    List<String> entries = new ArrayList<>();
    for (String entry :
        ToolNames.split(
            text.startsWith("[") && text.endsWith("]")
                ? text.substring(1, text.length() - 1)
                : text,
            ",，、;\n")) {
      entries.add(
          "-\"'".indexOf(entry.charAt(0)) < 0
              ? entry
              : entry.replaceFirst("^- +", "").replaceFirst("^([\"'])(.*)\\1$", "$2"));
    }
    return entries;
  }

  private static List<String> toolList(JsonNode value) {
    List<String> entries = list(value);
    if (entries.size() == 1 && !value.isArray()) {
      entries = ToolNames.split(entries.getFirst());
    }
    for (String entry : entries) {
      for (String part : ToolNames.split(entry)) {
        if (new Rule(part, "an entry", ANYWHERE, false)
            .tool()
            .chars()
            .anyMatch(c -> "[]{}\"'“”„".indexOf(c) >= 0)) {
          throw new DeputyException(
              "cannot read '"
                  + part
                  + "'. Write names with commas between them, such as Read, Grep");
        }
      }
    }
    return entries;
  }

  private static List<String> patterns(JsonNode value) {
    List<String> patterns =
        list(value).stream().map(pattern -> pattern.replace('\\', '/')).toList();
    for (String pattern : patterns) {
      if (pattern.startsWith("!")) {
        throw new DeputyException("list only what may be changed; '!' patterns are not supported");
      }
      var _ = Glob.of(pattern);
    }
    return patterns;
  }

  private static Budget budget(JsonNode value) {
    ObjectNode parts = Json.object();
    value.properties().forEach(part -> parts.set(Text.key(part.getKey()), part.getValue()));
    if (parts.isEmpty()
        || !Set.of("usd", "tokens", "seconds").containsAll(parts.propertyNames())
        || parts.valueStream().anyMatch(JsonNode::isNull)) {
      throw new DeputyException(
          "write any of usd, tokens and seconds, such as {usd: 0.5, tokens: 200000}");
    }
    return Records.fromJson(parts, Budget.class);
  }

  private static JsonNode servers(JsonNode value) {
    ObjectNode servers = Json.object();
    for (JsonNode item : value.isArray() ? value : List.of(value)) {
      if (item instanceof ObjectNode inline) {
        servers.setAll(inline);
      } else {
        list(item).forEach(servers::putNull);
      }
    }
    return servers;
  }

  private JsonNode hooks(JsonNode value) {
    List<String> odd = new ArrayList<>();
    var _ = Hook.parse(value, origin.where(), odd::add);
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
              .resolveSibling(text(value).startsWith("{") ? "" : text(value));
      Path base =
          Files.exists(beside) || origin.folder() == null
              ? Path.of(origin.where()).toAbsolutePath().resolveSibling("")
              : origin.folder();
      if (origin.folder() != null
          && !text(value).startsWith("{")
          && !Disk.real(base.resolve(text(value))).startsWith(origin.folder())) {
        throw new DeputyException("keep the schema file inside " + origin.folder());
      }
      schema = Json.inlineOrFile(text(value), base, "the schema");
    }
    return schema;
  }

  private void report(Field field, Severity severity, String message) {
    problems.add(new Problem(field.line(), severity, message));
  }
}
