package dev.deputy.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.ModelException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.TimeUnit;
import okhttp3.Response;
import okhttp3.sse.EventSource;
import okhttp3.sse.EventSourceListener;
import okhttp3.sse.EventSources;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;

/** Feeds a response's events to a {@link ReplyStream}, however they are framed. */
final class EventReader {
  /** Hidden reasoning can send only pings for as long as the longest reply takes. */
  private static final int PATIENCE_WITH_THINKING = 4;

  /** Far above any service's output limit. Only a local model that never ends gets here. */
  private static final int MAX_REPLY_TOKENS = 1_000_000;

  private static final int MAX_LINE_BYTES = 16 << 20;

  private final Response response;
  private final ReplyStream stream;
  private final Duration stallLimit;

  private EventReader(Response response, ReplyStream stream, Duration stallLimit) {
    this.response = response;
    this.stream = stream;
    this.stallLimit = stallLimit;
  }

  /** False if the response is no stream of events. */
  static boolean read(Response response, ReplyStream stream, Duration stallLimit)
      throws IOException {
    var reader = new EventReader(response, stream, stallLimit);
    String type = String.valueOf(response.header("content-type"));
    reader.extendDeadline();
    try {
      if (type.contains("event-stream")) {
        reader.readServerSentEvents();
      } else if (type.contains("amazon.eventstream")) {
        reader.readAwsFrames();
      } else if (stream.isJsonLines() && !type.contains("html")) {
        reader.readLines();
      } else {
        return false;
      }
    } catch (InterruptedIOException timeout) {
      if (Thread.currentThread().isInterrupted()) {
        throw timeout;
      }
      reader.stall(
          "the service sent nothing new for " + Text.count(stallLimit.toSeconds(), "second"));
    } catch (IOException | RuntimeException e) {
      throw new IOException("the stream broke (" + DeputyException.describe(e) + ")", e);
    }
    return true;
  }

  private void accept(String data) {
    if (stream.accept(data)) {
      extendDeadline();
    }
    if (stream.estimatedTokens() > MAX_REPLY_TOKENS) {
      stall("the model's reply had no end");
    }
  }

  private void stall(String cause) {
    stream.fail(new ModelException(ModelException.Kind.STALLED, cause));
  }

  /** Pings and comments keep a connection's read timeout from ever running out. */
  private void extendDeadline() {
    response
        .body()
        .source()
        .timeout()
        .deadline(
            stallLimit.toMillis() * (stream.isThinking() ? PATIENCE_WITH_THINKING : 1),
            TimeUnit.MILLISECONDS);
  }

  private void readServerSentEvents() throws IOException {
    var listener =
        new EventSourceListener() {
          @Nullable Throwable fault;

          @Override
          public void onEvent(
              EventSource source, @Nullable String id, @Nullable String type, String data) {
            accept(data);
            if (stream.hasEnded()) {
              source.cancel();
            }
          }

          @Override
          public void onFailure(
              EventSource source, @Nullable Throwable cause, @Nullable Response failed) {
            fault = cause;
          }
        };
    EventSources.processResponse(response, listener);
    if (listener.fault != null && !stream.hasEnded()) {
      throw listener.fault instanceof IOException cause
          ? cause
          : new IOException(DeputyException.describe(listener.fault), listener.fault);
    }
  }

  private void readLines() throws IOException {
    BufferedSource source = response.body().source();
    while (!stream.hasEnded() && !source.exhausted()) {
      accept(
          source.indexOf((byte) '\n', 0, MAX_LINE_BYTES) < 0
              ? source.getBuffer().readUtf8()
              : source.readUtf8LineStrict());
    }
  }

  private void readAwsFrames() throws IOException {
    var decoder = new software.amazon.eventstream.MessageDecoder(this::acceptAwsFrame);
    BufferedSource source = response.body().source();
    while (!stream.hasEnded() && !source.exhausted()) {
      decoder.feed(source.getBuffer().readByteArray());
    }
  }

  private void acceptAwsFrame(software.amazon.eventstream.Message frame) {
    String payload = new String(frame.getPayload(), UTF_8);
    var exception = frame.getHeaders().get(":exception-type");
    if (exception == null) {
      accept(
          new String(
              Base64.getDecoder().decode(Json.text(Json.parseOrMissing(payload), "bytes")), UTF_8));
      return;
    }
    int status =
        switch (exception.getString()) {
          case "throttlingException" -> 429;
          case "validationException" -> 400;
          default -> 500;
        };
    stream.fail(ModelException.of(status, ServiceError.describe(payload), null));
  }
}
