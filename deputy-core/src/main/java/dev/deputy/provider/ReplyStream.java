package dev.deputy.provider;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** Assembles one reply from a protocol's events. */
abstract class ReplyStream {
  private final Consumer<String> onText;
  private long characters;
  private long progress;
  private boolean begun;
  private boolean ended;
  private @Nullable ModelException fault;

  ReplyStream(Consumer<String> onText) {
    this.onText = onText;
  }

  protected abstract void read(JsonNode event);

  protected abstract List<Block> blocks();

  /** It throws if the reply has no ending. */
  protected abstract Reply.Stop stop() throws ModelException;

  /** What the service has counted so far. */
  abstract Usage usage();

  /** The dollars that the service says it charged, or null. */
  @Nullable Double billed() {
    return null;
  }

  /** Whether the model is in a stretch of reasoning, which may send nothing for long. */
  boolean isThinking() {
    return false;
  }

  /** Whether events come as JSON Lines. */
  boolean isJsonLines() {
    return false;
  }

  /** Takes one event's data, and says whether it brought anything new. */
  final boolean accept(String data) {
    long before = progress;
    if (data.strip().equals("[DONE]")) {
      end();
    } else if (!data.isBlank()) {
      JsonNode event = Json.parse(data);
      JsonNode error = ServiceError.in(event);
      if (error.isMissingNode()) {
        if (!begun) {
          onText.accept("");
        }
        begun = true;
        read(event);
      } else {
        fail(ServiceError.inStream(error));
      }
    }
    return progress > before;
  }

  /** Counts a piece of the reply. Endless white space is no progress. */
  protected final String grown(String piece) {
    characters += piece.length();
    progress += piece.isBlank() ? 0 : 1;
    return piece;
  }

  /** Counts and shows a piece of the reply's words. */
  protected final String shown(String words) {
    if (!words.isEmpty()) {
      onText.accept(words);
    }
    return grown(words);
  }

  protected final void advance() {
    progress++;
  }

  protected final void end() {
    ended = true;
  }

  final void fail(ModelException cause) {
    fault = cause;
    ended = true;
  }

  /** Whether the service has started on the reply, and so charges for it. */
  final boolean hasBegun() {
    return begun;
  }

  final boolean hasEnded() {
    return ended;
  }

  final int estimatedTokens() {
    return (int) Math.min(Integer.MAX_VALUE, (characters + 3) / 4);
  }

  final Reply reply() throws ModelException {
    if (fault != null) {
      throw fault;
    }
    Reply.Stop stop = stop();
    return new Reply(blocks(), stop, usage());
  }

  static ModelException endedEarly() {
    return new ModelException(ModelException.Kind.TRANSIENT, "the reply ended early");
  }

  /** An ending that is not known to be whole counts as a cut, so the model is asked to go on. */
  static Reply.Stop stopFor(String reason) throws ModelException {
    return switch (reason.toLowerCase(Locale.ROOT)) {
      case "",
          "stop",
          "end_turn",
          "stop_sequence",
          "eos",
          "eos_token",
          "tool_use",
          "tool_calls",
          "function_call" ->
          Reply.Stop.END;
      case "refusal", "content_filter", "sensitive", "safety" -> Reply.Stop.REFUSED;
      case "error", "network_error", "insufficient_system_resource", "aborted", "abort" ->
          throw new ModelException(
              ModelException.Kind.TRANSIENT, "the service broke the reply off (" + reason + ")");
      default -> Reply.Stop.CUT;
    };
  }

  /** A call's input is text only if the model wrote something that is not a JSON object. */
  static JsonNode input(String arguments) {
    JsonNode parsed = Json.parseOrMissing(arguments.isBlank() ? "{}" : arguments);
    JsonNode unwrapped = parsed.isString() ? Json.parseOrMissing(parsed.stringValue()) : parsed;
    return unwrapped.isObject() ? unwrapped : StringNode.valueOf(arguments);
  }

  /**
   * Usage from a count whose input includes the cache, and whose output may leave out reasoning.
   */
  static Usage usageOf(long prompt, long output, long total, long cacheRead, long cacheWrite) {
    return Usage.of(
        Math.max(0, prompt - cacheRead - cacheWrite),
        Math.max(output, total - prompt),
        cacheRead,
        cacheWrite);
  }
}
