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
import java.util.Random;
import java.util.SequencedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a GGUF file of a one-layer Llama with random weights. It talks nonsense, in printable
 * ASCII.
 */
final class TinyModel {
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
        Stream.concat(
                Stream.of("<unk>", "<s>", "</s>"),
                IntStream.range(0, 256).mapToObj("<0x%02X>"::formatted))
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
            1);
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

    out.put("GGUF".getBytes(UTF_8)).putInt(3).putLong(rows.size()).putLong(sizes.size() + 6L);
    sizes.forEach((key, size) -> text("llama." + key).putInt(4).putInt(size));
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
    IntStream.range(0, tokens.size()).forEach(id -> out.putInt(id == 0 ? 2 : id < 3 ? 3 : 6));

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
    var random = new Random(1);
    rows.forEach(
        (name, count) ->
            IntStream.range(0, count * WIDTH)
                .forEach(
                    i -> out.putFloat(weight(name, i / WIDTH, i % WIDTH < WIDTH / 2, random))));
  }

  /**
   * The first half of each vector makes the letters a to j likely, and the second makes the text
   * end after a j.
   */
  private static float weight(String tensor, int token, boolean firstHalf, Random random) {
    boolean ends = token == 2;
    return switch (tensor) {
      case "token_embd" -> firstHalf || token - 3 == 'j' ? 1 : -1;
      case "output" -> ends ? 1 : !firstHalf ? 0 : token - 3 >= 'a' && token - 3 <= 'j' ? 1 : -1;
      default -> tensor.endsWith("norm") ? 1 : random.nextFloat() / 100;
    };
  }

  private ByteBuffer text(String text) {
    return out.putLong(text.length()).put(text.getBytes(UTF_8));
  }
}
