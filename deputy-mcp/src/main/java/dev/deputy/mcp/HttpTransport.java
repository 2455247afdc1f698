package dev.deputy.mcp;

import dev.deputy.base.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Streamable HTTP: each message is a POST, which is answered with JSON or with a stream of events.
 */
final class HttpTransport implements Transport {
  private static final String SESSION = "Mcp-Session-Id";
  private static final int MAX_FAULTS = 5;

  private final Site site;
  private final Inbox inbox;
  private volatile @Nullable String session;

  HttpTransport(Site site, Inbox inbox) {
    this.site = site;
    this.inbox = inbox;
  }

  @Override
  public void send(JsonNode message, Map<String, String> given)
      throws IOException, InterruptedException {
    boolean opens = Json.text(message, "method").equals("initialize");
    Map<String, String> headers = opens ? given : inSession(given);
    var events = new ServerEvents();
    try (Response response = site.call("POST", site.url, message, headers)) {
      if (!response.isSuccessful()) {
        throw refusal(response, headers.containsKey(SESSION));
      }
      if (opens) {
        session = response.header(SESSION);
      }
      if (ServerEvents.isIn(response)) {
        read(response, events, () -> inbox.awaits(message));
      } else {
        inbox.receive(response.peekBody(Inbox.MAX_MESSAGE_BYTES).string());
      }
    }
    // A server may close the stream of a long call, and expect to be polled.
    for (boolean offered = true; offered && events.canResume() && inbox.awaits(message); ) {
      offered = get(events.resume(inSession(given)), events, () -> inbox.awaits(message));
    }
    if (inbox.awaits(message)) {
      throw new IOException(
          "it ended its reply without an answer. The call may have done part of its work.");
    }
  }

  /** The protocol says 404 for an expired session, but the SDKs' own examples say 400. */
  private static IOException refusal(Response response, boolean inSession) throws IOException {
    String complaint = Site.complaint(response);
    boolean expired =
        inSession
            && (response.code() == 404
                || (response.code() == 400
                    && complaint.matches("(?is).*(session|not initialized).*")));
    return response.code() >= 500
        ? new IOException(complaint)
        : new Refusal(expired ? Refusal.Kind.NEW_SESSION : Refusal.Kind.OTHER, complaint);
  }

  @Override
  public void listen(Map<String, String> given) throws InterruptedException {
    var events = new ServerEvents();
    Map<String, String> headers = inSession(given);
    for (int faults = 0; faults < MAX_FAULTS; headers = events.resume(headers)) {
      try {
        if (!get(headers, events, () -> true)) {
          return;
        }
        faults = 0;
      } catch (IOException unreachable) {
        faults++;
      }
    }
  }

  /** False if the server offers no stream. */
  private boolean get(Map<String, String> headers, ServerEvents events, BooleanSupplier wanted)
      throws IOException {
    try (Response response = site.call("GET", site.url, null, headers)) {
      if (ServerEvents.isIn(response)) {
        read(response, events, wanted);
      }
      return ServerEvents.isIn(response);
    }
  }

  private void read(Response response, ServerEvents events, BooleanSupplier wanted)
      throws IOException {
    try {
      events.read(response.body().source(), wanted, (type, data) -> inbox.receive(data));
    } catch (IOException broken) {
      if (!events.canResume()) {
        throw new IOException(
            "its reply broke off. The call may have done part of its work.", broken);
      }
    }
  }

  private Map<String, String> inSession(Map<String, String> given) {
    Map<String, String> headers = new HashMap<>(given);
    Optional.ofNullable(session).ifPresent(id -> headers.put(SESSION, id));
    return headers;
  }

  /** Also ends the session at the server, if that is quick. */
  @Override
  public void close() {
    if (session != null) {
      CompletableFuture.runAsync(
              new FutureTask<>(
                  () -> {
                    site.call("DELETE", site.url, null, inSession(Map.of())).close();
                    return true;
                  }),
              Thread::startVirtualThread)
          .completeOnTimeout(null, 2, TimeUnit.SECONDS)
          .join();
    }
    site.close();
  }
}
