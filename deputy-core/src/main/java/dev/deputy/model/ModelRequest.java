package dev.deputy.model;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One request to a model.
 *
 * @param agent the name of the agent that asks; {@code main} for the main agent
 * @param model the provider's own id of the model
 * @param system the system prompt, possibly empty
 * @param tools what the model may call
 * @param messages alternating turns, the first and last from the user
 * @param effort null for the provider's default
 */
public record ModelRequest(
    String agent,
    String model,
    String system,
    List<ToolSpec> tools,
    List<Message> messages,
    @Nullable Effort effort) {
  /** An estimate of the prompt's tokens. */
  public int tokens() {
    return Text.tokens(system)
        + Text.tokens(Json.write(tools))
        + messages.stream().mapToInt(message -> Block.tokens(message.blocks())).sum();
  }

  /** Everything in the request as JSON, for tests and logs. */
  public String text() {
    return Json.write(this);
  }
}
