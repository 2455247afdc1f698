package dev.deputy.provider;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Assembles one reply from Ollama's JSON lines. */
final class OllamaStream extends ReplyStream {
  private final StringBuilder text = new StringBuilder();
  private final StringBuilder thinking = new StringBuilder();
  private final List<Block> calls = new ArrayList<>();
  private JsonNode last = Json.object();

  OllamaStream(Consumer<String> onText) {
    super(onText);
  }

  @Override
  boolean isJsonLines() {
    return true;
  }

  @Override
  protected void read(JsonNode line) {
    JsonNode message = line.path("message");
    text.append(shown(Json.text(message, "content")));
    thinking.append(grown(Json.text(message, "thinking")));
    for (JsonNode call : message.path("tool_calls")) {
      JsonNode function = call.path("function");
      calls.add(
          new Block.Call(
              Json.text(call, "id"),
              Json.text(function, "name"),
              input(
                  function.hasNonNull("arguments")
                      ? grown(Json.write(function.path("arguments")))
                      : "")));
    }
    if (line.path("done").asBoolean(false)) {
      last = line;
      end();
    }
  }

  @Override
  protected Reply.Stop stop() throws ModelException {
    if (!hasEnded()) {
      throw endedEarly();
    }
    return stopFor(Json.text(last, "done_reason"));
  }

  @Override
  protected List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    if (!thinking.isEmpty()) {
      blocks.add(
          new Block.Opaque(OllamaProtocol.API, Json.object("thinking", thinking.toString())));
    }
    blocks.add(new Block.Words(text.toString()));
    blocks.addAll(calls);
    return blocks;
  }

  @Override
  Usage usage() {
    return Usage.of(
        last.path("prompt_eval_count").asLong(0), last.path("eval_count").asLong(0), 0, 0);
  }
}
