package dev.deputy.tool;

import dev.deputy.base.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The names of tools as people write them. */
public final class ToolNames {
  /** Every built-in tool, in the order that a model is shown them. */
  public static final List<String> BUILT_IN =
      List.of(
          "Agent",
          "SendMessage",
          "TaskStop",
          "Read",
          "Write",
          "Edit",
          "Glob",
          "Grep",
          "Bash",
          "TodoWrite",
          "NotebookEdit",
          "WebFetch",
          "WebSearch",
          "Skill",
          "ToolSearch",
          "ListMcpResourcesTool",
          "ReadMcpResourceTool",
          "AskUserQuestion",
          "EnterPlanMode",
          "ExitPlanMode");

  private static final Map<String, String> SPELLINGS =
      new HashMap<>(
          Map.of(
              "task",
              "Agent",
              "multiedit",
              "Edit",
              "notebookread",
              "Read",
              "killshell",
              "TaskStop",
              "killbash",
              "TaskStop",
              "slashcommand",
              "Skill"));

  static {
    BUILT_IN.forEach(name -> SPELLINGS.put(Text.key(name), name));
  }

  private ToolNames() {}

  /** Today's name for an old name or another letter case; any other name as it is. */
  public static String canonical(String name) {
    return SPELLINGS.getOrDefault(Text.key(name), name);
  }

  /** Splits a list at the given characters, except inside brackets. */
  public static List<String> split(String list, String separators) {
    List<String> entries = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i <= list.length(); i++) {
      char c = i < list.length() ? list.charAt(i) : 0;
      depth += c == '(' || c == '{' ? 1 : (c == ')' || c == '}') && depth > 0 ? -1 : 0;
      boolean beforeBracket = c == ' ' && list.substring(i).stripLeading().startsWith("(");
      if (i == list.length() || (depth == 0 && separators.indexOf(c) >= 0 && !beforeBracket)) {
        if (!list.substring(start, i).isBlank()) {
          entries.add(list.substring(start, i).strip());
        }
        start = i + 1;
      }
    }
    return entries;
  }

  /** Splits at every separator that people put between tool names. */
  public static List<String> split(String list) {
    return split(list, ",;，、； \t\n\u00A0\u3000");
  }

  /** The names in a list of tools or rules that can be neither a built-in nor an MCP tool. */
  public static List<String> unknownIn(List<String> entries) {
    return entries.stream()
        .filter(entry -> !BUILT_IN.contains(entry))
        .flatMap(entry -> split(entry).stream())
        .map(entry -> canonical(entry.split("[( ]", 2)[0]))
        .filter(name -> !isPlausible(name))
        .distinct()
        .toList();
  }

  /** Whether this can be the name of a built-in or MCP tool. */
  public static boolean isPlausible(String name) {
    return BUILT_IN.contains(name) || name.startsWith("mcp__") || name.contains("*");
  }
}
