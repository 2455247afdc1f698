package dev.deputy.hook;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.permission.Rule;
import dev.deputy.tool.ToolNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One handler for one event.
 *
 * @param handler its settings as written
 * @param origin where it was declared
 * @param callback the code of a hook that a program registered, else null
 */
public record Hook(
    String event,
    String matcher,
    JsonNode handler,
    String origin,
    @Nullable Function<ObjectNode, JsonNode> callback) {
  public static final String GUARD = "PreToolUse";

  public static final List<String> EVENTS =
      List.of(
          GUARD,
          "PostToolUse",
          "PostToolUseFailure",
          "PermissionRequest",
          "UserPromptSubmit",
          "SessionStart",
          "SessionEnd",
          "Stop",
          "SubagentStart",
          "SubagentStop",
          "PreCompact",
          "PostCompact",
          "Notification");

  private static final Map<String, String> MAIN_FIELDS =
      Map.of("command", "command", "http", "url", "prompt", "prompt");

  /**
   * Reads a {@code hooks} value. A guard that cannot be read throws; anything else odd goes to the
   * consumer.
   */
  public static List<Hook> parse(JsonNode config, String origin, Consumer<String> odd) {
    if (!config.isObject() && !config.isMissingNode() && !config.isNull()) {
      reject(
          Text.key(Json.write(config)).contains(Text.key(GUARD)),
          "hooks must map each event to a list of {matcher, hooks}",
          odd);
    }
    List<Hook> hooks = new ArrayList<>();
    for (var member : config.properties()) {
      String event =
          EVENTS.stream()
              .filter(known -> Text.key(known).equals(Text.key(member.getKey())))
              .findFirst()
              .orElse(null);
      if (event == null) {
        reject(
            Text.key(member.getKey()).matches("pr.?to+l.*"),
            "the hook event " + member.getKey() + " is not supported",
            odd);
        continue;
      }
      for (JsonNode group : asList(member.getValue())) {
        for (JsonNode handler : group.has("hooks") ? asList(group.path("hooks")) : List.of(group)) {
          var hook =
              new Hook(
                  event,
                  String.join("|", Json.texts(group.path("matcher"))),
                  handler,
                  origin,
                  null);
          String fault = hook.fault();
          if (fault == null) {
            hooks.add(hook);
          } else {
            reject(hook.isGuard(), "a " + event + " hook " + fault, odd);
          }
        }
      }
    }
    return hooks;
  }

  private static Iterable<JsonNode> asList(JsonNode node) {
    return node.isArray() ? node : List.of(node);
  }

  private static void reject(boolean guard, String problem, Consumer<String> odd) {
    if (guard) {
      throw new DeputyException(
          problem + ". Nothing runs without its PreToolUse guard, so fix or remove it");
    }
    odd.accept(problem + ", so it is ignored");
  }

  private @Nullable String fault() {
    String field = MAIN_FIELDS.get(type());
    if (field == null) {
      return "has the unsupported type '" + type() + "' (use command, http or prompt)";
    }
    if (Json.text(handler, field).isBlank()) {
      return "has no " + field;
    }
    if (matcher.matches("[A-Z]\\w+\\(.*[ :/].*\\)")) {
      return "has a rule as its matcher. Put the tool's name there, and the rule in 'if'";
    }
    if (Json.text(handler, "if").matches(".*\\) *[|,] *[A-Z]\\w+.*")) {
      return "has several rules in one 'if'. Write one hook for each";
    }
    try {
      matches("");
      if (handler.has("if")) {
        var unused = condition(new Rule.Anchors(Path.of("/"), Path.of("/"), null));
      }
      return null;
    } catch (PatternSyntaxException | DeputyException e) {
      return "has a matcher or an 'if' that cannot be read";
    }
  }

  /** The rule in {@code if}, or null. */
  public @Nullable Rule condition(Rule.Anchors anchors) {
    return handler.has("if") ? new Rule(Json.text(handler, "if"), origin, anchors, true) : null;
  }

  public boolean isGuard() {
    return event.equals(GUARD);
  }

  /** Whether it runs beside the agent. */
  public boolean isAsync() {
    return wakes() || handler.path("async").asBoolean(false);
  }

  /** Whether its exit code 2 wakes the agent. */
  public boolean wakes() {
    return handler.path("asyncRewake").asBoolean(false);
  }

  String type() {
    return requireNonNullElse(Json.text(handler.path("type")), "command");
  }

  /** Plain names match exactly, in any letter case; anything else is a regular expression. */
  public boolean matches(String target) {
    if (matcher.isBlank() || matcher.equals("*")) {
      return true;
    }
    if (matcher.chars().allMatch(c -> Character.isLetterOrDigit(c) || "_- ,|".indexOf(c) >= 0)) {
      return Arrays.stream(matcher.split("[|,]"))
          .anyMatch(name -> ToolNames.canonical(name.strip()).equalsIgnoreCase(target));
    }
    Pattern regex = Pattern.compile(matcher);
    return regex.matcher(target).find()
        || (target.equals("Agent") && regex.matcher("Task").matches());
  }

  /** How messages name this hook. */
  public String label() {
    return "The "
        + event
        + " hook "
        + (callback != null
            ? ""
            : "`"
                + Text.line(Json.text(handler, MAIN_FIELDS.getOrDefault(type(), "type")), 120)
                + "` ")
        + "("
        + origin
        + ")";
  }

  /** This hook with more variables for its command. */
  public Hook withVariables(Map<String, String> variables) {
    ObjectNode copy = (ObjectNode) handler.deepCopy();
    variables.forEach(copy.withObject("env")::put);
    return new Hook(event, matcher, copy, origin, callback);
  }
}
