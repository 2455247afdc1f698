package dev.deputy.cli.io;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.Json;
import dev.deputy.base.TextFile;
import java.io.IOException;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Messages from a program on standard input, one JSON object a line. */
public final class JsonLines {
  private static final long MAX_BYTES = 64 << 20;

  private JsonLines() {}

  /** Hands over each line until the input ends. One that is not JSON comes as a missing node. */
  public static void read(Stdio io, Consumer<JsonNode> messages) throws IOException {
    okio.BufferedSource in = okio.Okio.buffer(okio.Okio.source(io.in()));
    while (!in.exhausted()) {
      if (in.indexOf((byte) '\n', 0, MAX_BYTES) < 0 && in.request(MAX_BYTES)) {
        throw new IOException("A line of input is over the limit of 64 MB.");
      }
      String line = TextFile.unmarked(requireNonNull(in.readUtf8Line()));
      if (!line.isBlank()) {
        messages.accept(Json.parseOrMissing(line));
      }
    }
  }
}
