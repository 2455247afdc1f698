package dev.deputy.provider;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Assembles one reply from Chat Completions chunks, allowing for the ways that servers deviate. */
final class OpenAiStream {
  private record Fragments(int index, String id, StringBuilder name, StringBuilder arguments) {}

  private final Consumer<String> onText;
  private final StringBuilder text = new StringBuilder();
  private final StringBuilder reasoning = new StringBuilder();
  private final ArrayNode reasoningDetails = Json.array();
  private final List<Fragments> calls = new ArrayList<>();
  private Usage usage = Usage.NONE;
  private String finish = "";
  private @Nullable String error;
  private boolean done;

  OpenAiStream(Consumer<String> onText) {
    this.onText = onText;
  }

  void accept(String data) {
    if (data.strip().equals("[DONE]")) {
      done = true;
      return;
    }
    JsonNode chunk = Json.parse(data);
    if (chunk.hasNonNull("error")) {
      error = Endpoint.describe(chunk.path("error"));
    }
    JsonNode counts = chunk.path("usage");
    if (counts.isObject()) {
      long cached = counts.path("prompt_tokens_details").path("cached_tokens").asLong(0);
      usage =
          Usage.of(
              counts.path("prompt_tokens").asLong(0) - cached,
              counts.path("completion_tokens").asLong(0),
              cached,
              0);
    }
    JsonNode choice = chunk.path("choices").path(0);
    if (!Json.text(choice, "finish_reason").isEmpty()) {
      finish = Json.text(choice, "finish_reason");
    }
    JsonNode delta = choice.path("delta");
    String words = Json.text(delta, "content") + Json.text(delta, "refusal");
    if (!words.isEmpty()) {
      text.append(words);
      onText.accept(words);
    }
    reasoning.append(Json.text(delta, "reasoning_content"));
    delta.path("reasoning_details").forEach(reasoningDetails::add);
    delta.path("tool_calls").forEach(this::extend);
  }

  /** Some servers send no index, or always 0, so a new id also starts a new call. */
  private void extend(JsonNode fragment) {
    int index = fragment.path("index").asInt(0);
    String id = Json.text(fragment, "id");
    String name = Json.text(fragment.path("function"), "name");
    Fragments call =
        calls.reversed().stream().filter(known -> known.index == index).findFirst().orElse(null);
    boolean anotherWithoutId =
        call != null
            && id.isEmpty()
            && !name.isEmpty()
            && Json.parseOrMissing(call.arguments.toString()).isObject();
    if (call == null || (!id.isEmpty() && !id.equals(call.id)) || anotherWithoutId) {
      call = new Fragments(index, id, new StringBuilder(), new StringBuilder());
      calls.add(call);
    }
    if (call.name.isEmpty()) {
      call.name.append(name);
    }
    JsonNode arguments = fragment.path("function").path("arguments");
    call.arguments.append(
        arguments.isObject()
            ? Json.write(arguments)
            : requireNonNullElse(Json.text(arguments), ""));
  }

  Reply reply() throws ModelException {
    if (error != null) {
      throw ModelException.of(0, error, null);
    }
    if ((!done && finish.isEmpty()) || finish.equals("error")) {
      throw new ModelException(ModelException.Kind.TRANSIENT, "the reply ended early");
    }
    List<Block> blocks = new ArrayList<>();
    ObjectNode thinking =
        Json.object(
            "reasoning_content",
            reasoning.isEmpty() ? null : reasoning.toString(),
            "reasoning_details",
            reasoningDetails.isEmpty() ? null : reasoningDetails);
    if (!thinking.isEmpty()) {
      blocks.add(new Block.Opaque(OpenAiProvider.API, thinking));
    }
    blocks.add(new Block.Words(text.toString()));
    for (Fragments call : calls) {
      String arguments = call.arguments.toString();
      JsonNode input = Json.parseOrMissing(arguments.isBlank() ? "{}" : arguments);
      blocks.add(
          new Block.Call(
              call.id,
              call.name.toString(),
              input.isObject() ? input : StringNode.valueOf(arguments)));
    }
    return new Reply(
        blocks,
        switch (finish) {
          case "length" -> Reply.Stop.CUT;
          case "content_filter" -> Reply.Stop.REFUSED;
          default -> Reply.Stop.END;
        },
        usage);
  }
}
