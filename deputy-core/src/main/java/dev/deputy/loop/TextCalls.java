package dev.deputy.loop;

import dev.deputy.base.Json;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Recognises a tool call that a model wrote as text, as happens when its server has no parser for
 * it.
 */
final class TextCalls {
  /** How the common model families open a call. */
  private static final Pattern MARKUP =
      Pattern.compile(
          "<(?:\\w+:)?(?:tool_call|function_call|tool_use)s?>\\s*(?:[{\\[<]|\\w+\\s*[<{(])|<function(?:=| name=)[\\w\"]|<(?:\\w+:)?invoke name=\""
              + "|\\[TOOL_(?:CALLS|REQUEST)]\\s*[\\w\\[{]|<\\|(?:python_tag|tool_calls?(?:_\\w+)?)\\|?>\\s*[\\w{\\[<]|<｜(?:tool▁call|DSML)|\\bto=functions\\.\\w");

  private static final Pattern CODE = Pattern.compile("(?s)```.*?```|`[^`\\n]*`");
  private static final List<String> NAME_MEMBERS = List.of("name", "tool", "tool_name", "function");
  private static final List<String> INPUT_MEMBERS =
      List.of("arguments", "parameters", "input", "args", "tool_input");

  private TextCalls() {}

  /** An answer may quote a call as code, as long as it does not end with it. */
  static boolean isCall(String reply, Set<String> tools) {
    if (tools.isEmpty() || Stream.of("<", "[", "{", "(", "=").noneMatch(reply::contains)) {
      return false;
    }
    if (MARKUP.matcher(CODE.matcher(reply).replaceAll("")).find()) {
      return true;
    }
    String last = lastPart(reply.strip());
    Matcher markup = MARKUP.matcher(last);
    int bracket = last.indexOf('(');
    return markup.lookingAt()
        || namesTool(Json.parseOrMissing(last), tools)
        || (bracket > 0
            && tools.contains(last.substring(last.startsWith("[") ? 1 : 0, bracket))
            && last.substring(bracket).matches("(?s)\\((\\w+=|\\{).*\\)]?"));
  }

  /**
   * The code block that the reply ends with, or else all from the last line that starts a JSON
   * value.
   */
  private static String lastPart(String reply) {
    int fence = reply.endsWith("```") ? reply.lastIndexOf("```", reply.length() - 6) : -1;
    if (fence >= 0) {
      return reply.substring(fence + 3, reply.length() - 3).replaceFirst("^\\w*\\s", "").strip();
    }
    return reply.startsWith("[") && reply.endsWith("]")
        ? reply
        : reply.substring(Math.max(reply.lastIndexOf("\n{"), reply.lastIndexOf("\n[")) + 1);
  }

  private static boolean namesTool(JsonNode json, Set<String> tools) {
    if (json.isArray()) {
      return namesTool(json.path(0), tools);
    }
    for (String wrapper : List.of("function", "tool_calls", "tool_call", "function_call")) {
      if (json.path(wrapper).isContainer()) {
        return namesTool(json.path(wrapper), tools);
      }
    }
    return INPUT_MEMBERS.stream()
            .map(json::path)
            .anyMatch(input -> input.isObject() || input.asString("").startsWith("{"))
        && NAME_MEMBERS.stream()
            .anyMatch(member -> tools.stream().anyMatch(Json.text(json, member)::equalsIgnoreCase));
  }
}
