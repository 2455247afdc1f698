package dev.deputy.permission;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.process.ReadOnly;
import dev.deputy.process.Script;
import dev.deputy.tool.ToolNames;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One permission rule or tool-list entry: a tool's name, and perhaps what it applies to in
 * brackets.
 */
public final class Rule {
  /**
   * The folders that a rule's paths start from.
   *
   * @param base for {@code /path}
   */
  public record Anchors(Path cwd, Path base, @Nullable Path home) {}

  private static final Set<String> READERS = Set.of("Read", "Grep", "Glob");
  private static final Set<String> WRITERS = Set.of("Edit", "Write", "NotebookEdit");

  private final String text;
  private final String origin;
  private final String tool;
  private final @Nullable String specifier;
  private final @Nullable PathPattern path;
  private final boolean restricts;

  /**
   * Parses a rule.
   *
   * @param restricts true for deny and ask rules, which match whatever they might mean
   */
  public Rule(String written, String origin, Anchors anchors, boolean restricts) {
    this.text = written.strip();
    this.origin = origin;
    this.restricts = restricts;
    int open = text.indexOf('(');
    if (open == 0 || text.isEmpty() || text.indexOf(0) >= 0 || (open > 0) != text.endsWith(")")) {
      throw new DeputyException(
          origin + ": cannot read the rule '" + text + "'. Write Tool or Tool(pattern)");
    }
    this.tool = ToolNames.canonical(open < 0 ? text : text.substring(0, open).strip());
    String inside = open < 0 ? "*" : text.substring(open + 1, text.length() - 1).strip();
    boolean everyPath =
        restricts
            && open > 0
            && inside.equals("*")
            && (READERS.contains(tool) || WRITERS.contains(tool));
    this.specifier =
        everyPath ? "//**" : inside.equals("*") || (inside.isEmpty() && restricts) ? null : inside;
    this.path =
        specifier != null && (READERS.contains(tool) || WRITERS.contains(tool))
            ? new PathPattern(isHole() ? specifier.substring(1) : specifier, anchors, restricts)
            : null;
  }

  public String tool() {
    return tool;
  }

  public String text() {
    return text;
  }

  public String origin() {
    return origin;
  }

  /** Whether the rule is about every use of its tool. */
  public boolean isBare() {
    return specifier == null;
  }

  /** Whether this is a {@code !path} exception to the rules before it. */
  boolean isHole() {
    return specifier != null && specifier.startsWith("!");
  }

  /** Whether the rule's name, wildcard or MCP server covers this tool. */
  public boolean names(String name) {
    boolean mcp = tool.startsWith("mcp__");
    if (!restricts
        && tool.contains("*")
        && !(mcp && tool.substring(5, tool.indexOf('*')).contains("__"))) {
      return false;
    }
    return Wildcard.matches(tool, name) || (mcp && name.startsWith(tool + "__"));
  }

  /**
   * Read rules speak for every tool that reads, and Edit rules for every tool that writes. A Read
   * restriction binds both.
   */
  boolean speaksFor(boolean writes) {
    return (path != null || (isBare() && (tool.equals("Read") || tool.equals("Edit"))))
        && (writes
            ? WRITERS.contains(tool) || (restricts && path != null)
            : READERS.contains(tool));
  }

  boolean namesPath(Path candidate) {
    return path == null || path.names(candidate);
  }

  List<PathPattern.Form> forms() {
    return path == null ? List.of() : path.forms();
  }

  List<Path> starts() {
    return path == null ? List.of() : path.starts();
  }

  /** Whether the rule covers one need of a call to this tool. */
  boolean matches(String name, JsonNode input, RequiredAccess need) {
    if (isBare() && names(name)) {
      return true;
    }
    if (need instanceof RequiredAccess.Touch touch) {
      Predicate<Path> covered =
          spelling ->
              Stream.iterate(spelling, Objects::nonNull, Path::getParent).anyMatch(this::namesPath);
      return speaksFor(touch.writes())
          && !isHole()
          && (restricts
              ? touch.spellings().stream().anyMatch(covered)
              : covered.test(touch.real())
                  || (touch.spellings().size() > 1
                      && touch.spellings().stream()
                          .filter(each -> each.equals(Disk.real(each)))
                          .anyMatch(covered)));
    }
    if (specifier == null || !names(name)) {
      return false;
    }
    String[] parameter = specifier.split(":", 2);
    if (restricts
        && parameter.length == 2
        && input.path(parameter[0]).isValueNode()
        && Wildcard.matches(parameter[1], Json.text(input, parameter[0]))) {
      return true;
    }
    return need instanceof RequiredAccess.Run run
        ? matchesCommand(specifier, run.command())
        : need instanceof RequiredAccess.Use use && matchesSubject(specifier, use.subject());
  }

  private boolean matchesCommand(String pattern, Script.Command command) {
    String unquoted = command.unquoted().strip();
    if (restricts) {
      return Stream.of(
              command.source().strip(),
              unquoted,
              unquoted.substring(command.program().lastIndexOf('/') + 1))
          .anyMatch(form -> Wildcard.matchesCommand(pattern, form));
    }
    boolean runsOthers =
        command.program().matches("watch|setsid|ionice|flock")
            || (command.program().equals("find") && !ReadOnly.is(command));
    return !command.altered()
        && !(runsOthers && pattern.contains("*"))
        && !command.program().contains(" ")
        && (Wildcard.matchesCommand(pattern, command.source())
            || Wildcard.matchesCommand(pattern, command.unquoted()));
  }

  private boolean matchesSubject(String pattern, String subject) {
    if (pattern.startsWith("domain:")) {
      return subject.startsWith("domain:")
          && Wildcard.matchesHost(pattern.substring(7).strip(), subject.substring(7));
    }
    if (!tool.equals("Agent")) {
      return Wildcard.matchesCommand(pattern, subject);
    }
    return Arrays.stream(pattern.split(","))
        .anyMatch(name -> Wildcard.matches(Text.key(name), Text.key(subject)));
  }

  @Override
  public String toString() {
    return text + " (" + origin + ")";
  }
}
