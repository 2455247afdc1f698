package dev.deputy.mcp;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Reads server-sent events, and keeps what resuming their stream takes. */
final class ServerEvents {
  /** Takes an event's type and data. */
  interface Handler {
    void accept(String type, String data) throws IOException;
  }

  private @Nullable String lastId;
  private Duration retry = Duration.ofSeconds(1);

  static boolean isIn(Response response) {
    return response.isSuccessful()
        && String.valueOf(response.header("Content-Type")).startsWith("text/event-stream");
  }

  /** Reads to the stream's end, or while more is wanted. */
  void read(okio.BufferedSource in, BooleanSupplier wanted, Handler handler) throws IOException {
    var data = new StringJoiner("\n");
    String type = "message";
    while (wanted.getAsBoolean() && !in.exhausted()) {
      String line = in.readUtf8LineStrict(Inbox.MAX_MESSAGE_BYTES - data.length());
      String[] field = line.split(": ?", 2);
      String value = field.length > 1 ? field[1] : "";
      if (line.isEmpty()) {
        handler.accept(type, data.toString());
        data = new StringJoiner("\n");
        type = "message";
      }
      switch (field[0]) {
        case "data" -> data.add(value);
        case "event" -> type = value;
        case "id" -> lastId = value;
        case "retry" ->
            retry = value.matches("\\d{1,6}") ? Duration.ofMillis(Long.parseLong(value)) : retry;
        default -> {}
      }
    }
  }

  boolean canResume() {
    return lastId != null;
  }

  /** Waits as long as the server asked, and gives the headers to go on with. */
  Map<String, String> resume(Map<String, String> headers) throws InterruptedException {
    Thread.sleep(retry);
    Map<String, String> all = new HashMap<>(headers);
    if (lastId != null) {
      all.put("Last-Event-ID", lastId);
    }
    return all;
  }
}
