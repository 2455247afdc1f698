package dev.deputy.event;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The answer to an approval.
 *
 * @param message what a refused agent is told
 * @param input a replacement for the call's input, which is checked again
 * @param rules allow rules for the rest of the session
 */
public record Decision(
    boolean allowed, String message, @Nullable JsonNode input, List<String> rules) {
  public static Decision allow() {
    return new Decision(true, "", null, List.of());
  }

  public static Decision allow(JsonNode input) {
    return new Decision(true, "", input, List.of());
  }

  public static Decision always(Event.Approval request) {
    return new Decision(true, "", null, request.suggestedRules());
  }

  public static Decision deny(String message) {
    return new Decision(false, message, null, List.of());
  }
}
