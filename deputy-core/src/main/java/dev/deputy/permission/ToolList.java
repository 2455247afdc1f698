package dev.deputy.permission;

import dev.deputy.tool.ToolNames;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An agent's {@code tools} and {@code disallowedTools}: which tools it has, and what it may use
 * them for.
 */
public final class ToolList {
  private final @Nullable List<Rule> listed;
  private final List<Rule> removed;

  public ToolList(@Nullable List<String> tools, List<String> disallowed, Rule.Anchors anchors) {
    listed = tools == null || tools.contains("*") ? null : parse(tools, "tools", anchors, false);
    removed = parse(disallowed, "disallowedTools", anchors, true);
  }

  private static List<Rule> parse(
      List<String> entries, String field, Rule.Anchors anchors, boolean restricts) {
    return entries.stream()
        .flatMap(entry -> ToolNames.split(entry).stream())
        .map(entry -> new Rule(entry, field, anchors, restricts))
        .toList();
  }

  public boolean has(String tool) {
    return !removes(tool) && (listed == null || names(tool));
  }

  public boolean removes(String tool) {
    return removed.stream().anyMatch(rule -> rule.isBare() && rule.names(tool));
  }

  /**
   * The scoped entries of {@code disallowedTools}, which are deny rules for the agent and its
   * descendants.
   */
  public List<Rule> denials() {
    return removed.stream().filter(rule -> !rule.isBare()).toList();
  }

  /** Whether the list spells this one out, as opposed to inheriting it. */
  public boolean names(String tool) {
    return listed != null && listed.stream().anyMatch(rule -> rule.names(tool));
  }

  /** The entries that confine this tool, such as {@code Bash(git *)}; none if it is unconfined. */
  public List<Rule> scopes(String tool) {
    List<Rule> entries =
        listed == null ? List.of() : listed.stream().filter(rule -> rule.names(tool)).toList();
    return entries.stream().anyMatch(Rule::isBare) ? List.of() : entries;
  }

  /** Whether the call stays within its tool's entries. */
  public boolean covers(Action action) {
    List<Rule> scopes = scopes(action.tool());
    boolean shell = action.tool().equals("Bash");
    return scopes.isEmpty()
        || action.needs().stream()
            .allMatch(
                need ->
                    (need instanceof RequiredAccess.Run run && run.command().hidden())
                        || (shell
                            && (need instanceof RequiredAccess.Use
                                || (need instanceof RequiredAccess.Touch touch
                                    && (!touch.writes()
                                        || !action.redirected().contains(touch.real())))))
                        || scopes.stream()
                            .anyMatch(rule -> rule.matches(action.tool(), action.input(), need)));
  }

  /** Whether the list has an entry for this server, or for one of its tools. */
  public boolean mentionsServer(String prefix) {
    return listed != null
        && listed.stream().anyMatch(rule -> (rule.tool() + "__").startsWith(prefix + "__"));
  }

  public boolean inherits() {
    return listed == null;
  }
}
