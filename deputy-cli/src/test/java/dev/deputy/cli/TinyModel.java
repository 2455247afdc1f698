package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a GGUF file of a one-layer Llama whose weights are set by a rule: it looks for cue words
 * anywhere in its prompt, and says the one long token that belongs to the latest of them in {@link
 * #SCRIPT}. So a real server has real tool calls to parse.
 */
final class TinyModel {
  private record Line(String cue, String reply) {}

  private static final List<Line> SCRIPT =
      List.of(
          new Line(
              "DELEGATE", call("Agent", "{\"prompt\": \"LOOKUP\", \"run_in_background\": false}")),
          new Line("LOOKUP", call("Read", "{\"file_path\": \"note.txt\"}")),
          new Line("FINDING", "It says FINDING."));

  private static final String WITHOUT_CUE = "Nothing to do.";
  private static final int END = 2;
  private static final int FIRST_CUE = 3 + 256;
  private static final int FIRST_REPLY = FIRST_CUE + SCRIPT.size();

  // Places in a vector: one for any token, one for a reply, then each cue, then each cue as seen.
  private static final int ANY = 0;
  private static final int REPLIED = 1;
  private static final int IS_CUE = 2;
  private static final int SAW_CUE = IS_CUE + SCRIPT.size();

  private static final int WIDTH = 32;
  private static final int INT = 5;
  private static final int FLOAT = 6;
  private static final int STRING = 8;
  private static final int ARRAY = 9;
  private static final int ALIGNMENT = 32;

  private final ByteBuffer out = ByteBuffer.allocate(1 << 20).order(ByteOrder.LITTLE_ENDIAN);

  private TinyModel() {}

  static Path write(Path file) throws IOException {
    var model = new TinyModel();
    model.build();
    return Files.write(file, Arrays.copyOf(model.out.array(), model.out.position()));
  }

  private void build() {
    List<String> tokens =
        Stream.of(
                Stream.of("<unk>", "<s>", "</s>"),
                IntStream.range(0, 256).mapToObj("<0x%02X>"::formatted),
                SCRIPT.stream().map(Line::cue),
                SCRIPT.stream().map(Line::reply),
                Stream.of(WITHOUT_CUE))
            .flatMap(Function.identity())
            .toList();
    Map<String, Integer> sizes =
        Map.of(
            "context_length",
            32_768,
            "embedding_length",
            WIDTH,
            "block_count",
            1,
            "feed_forward_length",
            WIDTH,
            "attention.head_count",
            1,
            "attention.head_count_kv",
            1,
            "rope.dimension_count",
            WIDTH);
    SequencedMap<String, Integer> rows =
        new LinkedHashMap<>(
            Map.of(
                "token_embd",
                tokens.size(),
                "output",
                tokens.size(),
                "output_norm",
                1,
                "blk.0.attn_norm",
                1,
                "blk.0.ffn_norm",
                1));
    Stream.of("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
        .forEach(name -> rows.put("blk.0." + name, WIDTH));

    out.put("GGUF".getBytes(UTF_8)).putInt(3).putLong(rows.size()).putLong(sizes.size() + 8L);
    sizes.forEach((key, size) -> text("llama." + key).putInt(4).putInt(size));
    text("tokenizer.ggml.bos_token_id").putInt(4).putInt(1);
    text("tokenizer.ggml.eos_token_id").putInt(4).putInt(END);
    text("llama.attention.layer_norm_rms_epsilon").putInt(FLOAT).putFloat(1e-5f);
    for (String key : List.of("general.architecture", "tokenizer.ggml.model")) {
      text(key).putInt(STRING);
      text("llama");
    }
    text("tokenizer.ggml.tokens").putInt(ARRAY).putInt(STRING).putLong(tokens.size());
    tokens.forEach(this::text);
    text("tokenizer.ggml.scores")
        .putInt(ARRAY)
        .putInt(FLOAT)
        .putLong(tokens.size())
        .put(new byte[4 * tokens.size()]);
    text("tokenizer.ggml.token_type").putInt(ARRAY).putInt(INT).putLong(tokens.size());
    IntStream.range(0, tokens.size())
        .forEach(
            id ->
                out.putInt(
                    id == 0 ? 2 : id < 3 ? 3 : id < FIRST_CUE ? 6 : id < FIRST_REPLY ? 4 : 1));

    long offset = 0;
    for (var tensor : rows.entrySet()) {
      text(tensor.getKey() + ".weight")
          .putInt(2)
          .putLong(WIDTH)
          .putLong(tensor.getValue())
          .putInt(0)
          .putLong(offset);
      offset += 4L * WIDTH * tensor.getValue();
    }
    out.position(Math.ceilDiv(out.position(), ALIGNMENT) * ALIGNMENT);

    rows.forEach(
        (name, count) ->
            IntStream.range(0, count * WIDTH)
                .forEach(i -> out.putFloat(weight(name, i / WIDTH, i % WIDTH))));
  }

  /** Attention is even, so it averages the cues; each is then made to outweigh those before it. */
  private static float weight(String tensor, int row, int column) {
    int cue = column - IS_CUE;
    boolean ofCue = cue >= 0 && cue < SCRIPT.size();
    return switch (tensor) {
      case "token_embd" ->
          column == REPLIED && row >= FIRST_REPLY
              ? 1e13f
              : column == ANY || (ofCue && row == FIRST_CUE + cue) ? 1 : 0;
      case "blk.0.attn_v" -> ofCue && row == column ? 1 : 0;
      case "blk.0.attn_output" ->
          ofCue && row == SAW_CUE + cue ? (float) Math.pow(100, 3 + cue) : 0;
      case "output" -> column == placeThatCauses(row) ? 10 : 0;
      default -> tensor.endsWith("norm") ? 1 : 0;
    };
  }

  private static int placeThatCauses(int token) {
    int line = token - FIRST_REPLY;
    return token == END ? REPLIED : line < 0 ? -1 : line < SCRIPT.size() ? SAW_CUE + line : ANY;
  }

  private static String call(String tool, String arguments) {
    return "<tool_call>\n{\"name\": \""
        + tool
        + "\", \"arguments\": "
        + arguments
        + "}\n</tool_call>";
  }

  private ByteBuffer text(String text) {
    return out.putLong(text.length()).put(text.getBytes(UTF_8));
  }
}
