package dev.deputy.model;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.util.List;
import java.util.StringJoiner;
import tools.jackson.databind.JsonNode;

/** One part of a message. */
public sealed interface Block {
  /** Words. Providers reject empty ones. */
  record Words(String text) implements Block {}

  /** A picture, in base64. */
  record Image(String mediaType, String data) implements Block {}

  /** The model asks for a tool. The input is a string only if the model wrote invalid JSON. */
  record Call(String id, String name, JsonNode input) implements Block {}

  /** The answer to a call. */
  record Result(String callId, List<Block> content, boolean error) implements Block {}

  /** Something that only one API understands, such as signed thinking. It goes back untouched. */
  record Opaque(String api, JsonNode json) implements Block {}

  /** The words among these blocks, as paragraphs. */
  static String textOf(List<Block> blocks) {
    var text = new StringJoiner("\n\n");
    for (Block block : blocks) {
      if (block instanceof Words words) {
        text.add(words.text());
      }
    }
    return text.toString();
  }

  /** An estimate of the tokens that these blocks take. */
  static int tokens(List<Block> blocks) {
    int tokens = 0;
    for (Block block : blocks) {
      tokens +=
          switch (block) {
            case Words words -> Text.tokens(words.text());
            case Image unused -> 1600;
            case Call call -> 20 + Text.tokens(Json.write(call.input()));
            case Result result -> 20 + tokens(result.content());
            case Opaque opaque -> Text.tokens(Json.write(opaque.json()));
          };
    }
    return tokens;
  }
}
