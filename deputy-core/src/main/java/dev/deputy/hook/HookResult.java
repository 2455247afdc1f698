package dev.deputy.hook;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What the hooks of one event said, taken together.
 *
 * @param block why the step may not go on, or null
 * @param halt why the agent must stop altogether, or null
 * @param ask whether a person must be asked
 * @param allow whether the call is approved
 * @param input a replacement for the call's input
 * @param output a replacement for the call's result
 * @param context words for the model
 * @param notices words for the user
 * @param fault what went wrong with the hook itself; else empty
 */
public record HookResult(
    @Nullable String block,
    @Nullable String halt,
    boolean ask,
    boolean allow,
    @Nullable JsonNode input,
    @Nullable JsonNode output,
    String context,
    String notices,
    String fault) {
  public static final HookResult NOTHING =
      new HookResult(null, null, false, false, null, null, "", "", "");

  private static final int MAX_TEXT = 10_000;

  static HookResult blocks(String reason) {
    return new HookResult(Text.ends(reason, MAX_TEXT), null, false, false, null, null, "", "", "");
  }

  static HookResult tellsModel(String text) {
    return new HookResult(null, null, false, false, null, null, Text.ends(text, MAX_TEXT), "", "");
  }

  static HookResult failed(Hook hook, String what) {
    return new HookResult(null, null, false, false, null, null, "", "", hook.label() + " " + what);
  }

  /** Reads a hook's JSON output. */
  static HookResult of(JsonNode json, Hook hook) {
    JsonNode specific = json.path("hookSpecificOutput");
    JsonNode answer = specific.path("decision");
    List<String> decisions =
        Stream.of(
                Json.text(specific, "permissionDecision"),
                Json.text(answer, "behavior"),
                Json.text(json, "decision"),
                Json.text(json, "permissionDecision").replace("allow", ""))
            .map(Text::key)
            .toList();
    String reason =
        Stream.of(
                Json.text(specific, "permissionDecisionReason"),
                Json.text(answer, "message"),
                Json.text(json, "reason"),
                hook.label() + " said no.")
            .filter(text -> !text.isBlank())
            .findFirst()
            .orElseThrow();
    boolean halts =
        !json.path("continue").asBoolean(true) || answer.path("interrupt").asBoolean(false);
    JsonNode input =
        specific.has("updatedInput") ? specific.path("updatedInput") : answer.path("updatedInput");
    JsonNode output =
        specific.has("updatedToolOutput")
            ? specific.get("updatedToolOutput")
            : specific.get("updatedMCPToolOutput");
    return new HookResult(
        decisions.contains("deny") || decisions.contains("block") || decisions.contains("defer")
            ? Text.ends(reason, MAX_TEXT)
            : null,
        halts
            ? requireNonNullElse(Json.text(json.path("stopReason")), hook.label() + " stopped it")
            : null,
        decisions.contains("ask"),
        decisions.contains("allow") || decisions.contains("approve"),
        input.isObject() ? input : null,
        output,
        Text.ends(Json.text(specific, "additionalContext"), MAX_TEXT),
        Text.ends(Json.text(json, "systemMessage"), MAX_TEXT),
        "");
  }

  public static HookResult sum(Collection<HookResult> results) {
    return results.stream().reduce(NOTHING, HookResult::plus);
  }

  public HookResult plus(HookResult other) {
    return new HookResult(
        block == null ? other.block : other.block == null ? block : join(block, other.block),
        halt == null ? other.halt : halt,
        ask || other.ask,
        allow || other.allow,
        other.input == null ? input : other.input,
        other.output == null ? output : other.output,
        join(context, other.context),
        join(notices, other.notices),
        join(fault, other.fault));
  }

  private static String join(String first, String second) {
    return first.equals(second) ? first : (first + "\n" + second).strip();
  }
}
