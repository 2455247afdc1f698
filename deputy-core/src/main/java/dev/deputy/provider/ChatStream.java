package dev.deputy.provider;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Assembles one reply from Chat Completions chunks, allowing for the ways that servers deviate. */
final class ChatStream extends ReplyStream {
  private record Fragments(
      int index, String id, StringBuilder name, StringBuilder arguments, ObjectNode members) {}

  /** A server without a reasoning parser leaves the thought in the text. */
  private static final String THOUGHT_END = "</think>";

  private final StringBuilder text = new StringBuilder();
  private final Map<String, StringBuilder> reasoning = new LinkedHashMap<>();
  private final StringBuilder thinkingParts = new StringBuilder();
  private final ArrayNode reasoningDetails = Json.array();
  private final ObjectNode members = Json.object();
  private final List<Fragments> calls = new ArrayList<>();
  private JsonNode counts = Json.object();
  private String finish = "";
  private boolean refused;

  ChatStream(Consumer<String> onText) {
    super(onText);
  }

  @Override
  protected void read(JsonNode chunk) {
    JsonNode choice = chunk.path("choices").path(0);
    for (JsonNode usage :
        List.of(chunk.path("x_groq").path("usage"), choice.path("usage"), chunk.path("usage"))) {
      counts = usage.isObject() ? usage : counts;
    }
    if (!Json.text(choice, "finish_reason").isEmpty()) {
      finish = Json.text(choice, "finish_reason");
    }
    if (choice.hasNonNull("error")) {
      fail(ServiceError.inStream(choice.path("error")));
    }
    JsonNode delta = choice.path("delta");
    refused |= !Json.text(delta, "refusal").isEmpty();
    text.append(shown(Json.text(delta, "content") + Json.text(delta, "refusal")));
    delta.path("content").forEach(this::addPart);
    for (String name : List.of("reasoning_content", "reasoning")) {
      if (delta.path(name).isString()) {
        reasoning
            .computeIfAbsent(name, unused -> new StringBuilder())
            .append(grown(Json.text(delta, name)));
      }
    }
    delta.path("reasoning_details").forEach(this::addDetail);
    if (delta.hasNonNull("extra_content")) {
      members.set("extra_content", delta.path("extra_content"));
    }
    delta.path("tool_calls").forEach(this::extendCall);
  }

  /** Mistral's content can be a list of text and thinking. */
  private void addPart(JsonNode part) {
    text.append(shown(Json.text(part, "text")));
    part.path("thinking")
        .forEach(thought -> thinkingParts.append(grown(Json.text(thought, "text"))));
  }

  /** A signature covers a detail's whole text, so the pieces of one detail are joined. */
  private void addDetail(JsonNode piece) {
    advance();
    if (reasoningDetails.path(reasoningDetails.size() - 1) instanceof ObjectNode last
        && !piece.has("data")
        && last.path("type").equals(piece.path("type"))
        && last.path("index").equals(piece.path("index"))) {
      for (var member : piece.properties()) {
        String name = member.getKey();
        if (name.equals("text") || name.equals("summary")) {
          last.put(name, Json.text(last, name) + Json.text(piece, name));
        } else if (!Json.text(piece, name).isEmpty()) {
          last.set(name, member.getValue());
        }
      }
    } else {
      reasoningDetails.add(piece);
    }
  }

  /** Some servers send no index, or always 0, so a new id also starts a new call. */
  private void extendCall(JsonNode fragment) {
    int index = fragment.path("index").asInt(0);
    String id = Json.text(fragment, "id");
    String name = Json.text(fragment.path("function"), "name");
    JsonNode arguments = fragment.path("function").path("arguments");
    String piece =
        arguments.isObject() ? Json.write(arguments) : requireNonNullElse(Json.text(arguments), "");
    Fragments call =
        calls.reversed().stream().filter(known -> known.index == index).findFirst().orElse(null);
    boolean anotherWithoutId =
        call != null
            && id.isEmpty()
            && !name.isEmpty()
            && Json.parseOrMissing(call.arguments.toString()).isObject();
    if (call == null || (!id.isEmpty() && !id.equals(call.id)) || anotherWithoutId) {
      call = new Fragments(index, id, new StringBuilder(), new StringBuilder(), Json.object());
      calls.add(call);
    }
    if (call.name.isEmpty()) {
      call.name.append(grown(name));
    }
    call.arguments.append(grown(piece));
    if (fragment.hasNonNull("extra_content")) {
      call.members.set("extra_content", fragment.path("extra_content"));
    }
  }

  @Override
  protected Reply.Stop stop() throws ModelException {
    if (!hasEnded() && finish.isEmpty()) {
      throw endedEarly();
    }
    if (finish.isEmpty() && calls.isEmpty() && counts.isEmpty()) {
      return Reply.Stop.CUT; // nothing but [DONE], which a proxy also sends after a break
    }
    return refused ? Reply.Stop.REFUSED : stopFor(finish);
  }

  @Override
  protected List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    reasoning.forEach((name, words) -> members.put(name, words.toString()));
    if (!reasoningDetails.isEmpty()) {
      members.set("reasoning_details", reasoningDetails);
    }
    if (!members.isEmpty()) {
      blocks.add(new Block.Opaque(ChatProtocol.API, members));
    }
    if (!thinkingParts.isEmpty()) {
      blocks.add(
          new Block.Opaque(
              ChatProtocol.CONTENT_PART,
              Json.object(
                  "type",
                  "thinking",
                  "thinking",
                  List.of(MessagesProtocol.words(thinkingParts.toString())))));
    }
    int thoughtEnd =
        text.toString().stripLeading().startsWith("<think>") ? text.indexOf(THOUGHT_END) : -1;
    int answer = thoughtEnd < 0 ? 0 : thoughtEnd + THOUGHT_END.length();
    if (answer > 0) {
      blocks.add(
          new Block.Opaque(
              ChatProtocol.CONTENT_START, Json.object("text", text.substring(0, answer))));
    }
    blocks.add(new Block.Words(text.substring(answer)));
    for (Fragments call : calls) {
      if (!call.members.isEmpty()) {
        blocks.add(new Block.Opaque(ChatProtocol.NEXT_CALL, call.members));
      }
      blocks.add(new Block.Call(call.id, call.name.toString(), input(call.arguments.toString())));
    }
    return blocks;
  }

  @Override
  Usage usage() {
    return usageOf(
        count("/prompt_tokens"),
        count("/completion_tokens"),
        count("/total_tokens"),
        count("/prompt_tokens_details/cached_tokens", "/cached_tokens", "/prompt_cache_hit_tokens"),
        count(
            "/prompt_tokens_details/cache_write_tokens",
            "/prompt_tokens_details/cache_creation_input_tokens",
            "/cache_creation_input_tokens"));
  }

  /** Services put the same count in different places. */
  private long count(String... places) {
    return Stream.of(places).mapToLong(place -> counts.at(place).asLong(0)).max().orElse(0);
  }

  @Override
  @Nullable Double billed() {
    return routersBill(counts);
  }

  /** With the user's own key behind a router, {@code cost} is only the router's fee. */
  static @Nullable Double routersBill(JsonNode usage) {
    JsonNode upstream = usage.at("/cost_details/upstream_inference_cost");
    boolean ownKey = usage.path("is_byok").asBoolean(false);
    if (!usage.path("cost").isNumber() || (ownKey && !upstream.isNumber())) {
      return null;
    }
    return usage.path("cost").asDouble() + (ownKey ? upstream.asDouble() : 0);
  }
}
