package dev.deputy.util;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.tool.ToolNames;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.StringNode;

/**
 * A Markdown file's YAML header, read as its author meant it. Real headers are often not valid
 * YAML, so those are split into fields and each field is read alone.
 *
 * @param fields in file order; a top-level scalar is always text, exactly as written
 * @param body the Markdown after the header
 * @param present whether the file has a header at all
 */
public record FrontMatter(List<Field> fields, String body, boolean present) {
  /**
   * One key of the header.
   *
   * @param key as written
   * @param value the parsed value, or the raw text
   * @param line where it starts, from 1
   * @param raw whether YAML rejected it
   */
  public record Field(String key, JsonNode value, int line, boolean raw) {}

  /**
   * Splits a file into header and body.
   *
   * @param known says which keys, as {@link Text#key} gives them, start a field in any letter case
   */
  public static FrontMatter parse(String content, Predicate<String> known) {
    String text =
        content.indexOf('\r') < 0 ? content : content.replace("\r\n", "\n").replace('\r', '\n');
    int fence = text.length() - text.stripLeading().length();
    int at = endOfLine(text, fence);
    if (!isFence(text.substring(fence, at))) {
      return new FrontMatter(List.of(), text.strip(), false);
    }
    int indent = fence - text.lastIndexOf('\n', fence) - 1;
    int firstLine = text.substring(0, fence).split("\n", -1).length + 1;
    List<String> lines = new ArrayList<>();
    while (at < text.length()) {
      int end = endOfLine(text, at + 1);
      String line = dedent(text.substring(at + 1, end), indent);
      if (isFence(line)) {
        String body = text.substring(end);
        body =
            indent == 0
                ? body
                : body.lines().map(each -> dedent(each, indent)).collect(joining("\n"));
        return new FrontMatter(fields(lines, firstLine, known), body.strip(), true);
      }
      lines.add(line);
      at = end;
    }
    throw new DeputyException(
        "the header opens with --- but never closes. Add a line of --- after it");
  }

  /** A list of path patterns, however it is typed. */
  public List<Glob> globs(String key) {
    return Json.texts(get(key)).stream()
        .flatMap(
            list ->
                ToolNames.split(list.replaceAll("(?m)^\\s*- +|[\"']|^\\[|]$", ""), ",\n").stream())
        .map(Glob::of)
        .toList();
  }

  /** The value of the first field with this key in any spelling, or a missing node. */
  public JsonNode get(String key) {
    for (Field field : fields) {
      if (Text.key(field.key).equals(Text.key(key))) {
        return field.value;
      }
    }
    return MissingNode.getInstance();
  }

  private static List<Field> fields(List<String> lines, int firstLine, Predicate<String> known) {
    List<Field> fields = plainFields(lines, firstLine);
    if (fields == null) {
      fields = Yaml.fields(String.join("\n", lines), firstLine);
    }
    if (fields != null) {
      return fields;
    }
    fields = new ArrayList<>();
    int start = -1;
    for (int i = 0; i <= lines.size(); i++) {
      if (i == lines.size() || startsField(lines.get(i), known)) {
        if (start >= 0) {
          fields.add(field(String.join("\n", lines.subList(start, i)), firstLine + start));
        }
        start = i;
      }
    }
    return fields;
  }

  /**
   * Most headers are only {@code key: words} lines. Reading those here keeps the YAML library
   * unloaded.
   */
  private static @Nullable List<Field> plainFields(List<String> lines, int firstLine) {
    List<Field> fields = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (line.isBlank()) {
        continue;
      }
      int colon = line.indexOf(": ");
      String value = line.substring(colon + 1).strip();
      if (colon > 0 && isKey(line.substring(0, colon)) && value.equals("[]")) {
        fields.add(new Field(line.substring(0, colon), Json.array(), firstLine + i, false));
        continue;
      }
      if (colon < 1
          || !isKey(line.substring(0, colon))
          || value.isEmpty()
          || !Character.isLetterOrDigit(value.charAt(0))
          || value.equalsIgnoreCase("null")
          || value.endsWith(":")
          || value.contains(": ")
          || value.contains(" #")
          || value.contains("\t")) {
        return null;
      }
      fields.add(
          new Field(line.substring(0, colon), StringNode.valueOf(value), firstLine + i, false));
    }
    return fields;
  }

  private static boolean startsField(String line, Predicate<String> known) {
    int colon = colon(line);
    if (colon < 1 || Character.isWhitespace(line.charAt(0))) {
      return false;
    }
    String key = line.substring(0, colon);
    return known.test(Text.key(key.replaceAll("[\"']", "")))
        || (isKey(key)
            && Character.isLowerCase(key.charAt(0))
            && !line.startsWith("//", colon + 1)
            && !key.equals("user")
            && !key.equals("assistant"));
  }

  private static Field field(String text, int line) {
    int colon = colon(text);
    String key = text.substring(0, colon).replaceAll("[\"']", "").strip();
    String value = text.substring(colon + 1);
    List<Field> alone = Yaml.fields("key: " + value.replace("\n\t", "\n  "), line);
    return alone != null && alone.size() == 1
        ? new Field(key, alone.getFirst().value, line, false)
        : new Field(
            key,
            StringNode.valueOf(value.strip().replaceFirst("^[>|][+-]?[ \\t]*\\n", "")),
            line,
            true);
  }

  /** The first colon, also the full-width one that Chinese keyboards type. */
  private static int colon(String line) {
    return line.replace('：', ':').indexOf(':');
  }

  private static boolean isKey(String key) {
    return Character.isLetter(key.charAt(0))
        && key.chars()
            .allMatch(c -> c < 0x80 && (Character.isLetterOrDigit(c) || c == '_' || c == '-'));
  }

  private static boolean isFence(String line) {
    return line.startsWith("---") && line.replace('-', ' ').isBlank();
  }

  private static int endOfLine(String text, int from) {
    int end = text.indexOf('\n', from);
    return end < 0 ? text.length() : end;
  }

  private static String dedent(String line, int indent) {
    return line.substring(Math.min(indent, line.length() - line.stripLeading().length()));
  }
}
