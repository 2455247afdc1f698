package dev.deputy.mcp;

import dev.deputy.base.DeputyException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import okhttp3.HttpUrl;
import okhttp3.Response;
import tools.jackson.databind.JsonNode;

/**
 * The older HTTP transport: one stream brings every answer, and its first event says where to POST.
 */
final class SseTransport implements Transport {
  private final Site site;
  private final Inbox inbox;
  private final CompletableFuture<HttpUrl> endpoint = new CompletableFuture<>();
  private final AtomicBoolean begun = new AtomicBoolean();

  SseTransport(Site site, Inbox inbox) {
    this.site = site;
    this.inbox = inbox;
  }

  private void read() {
    String ending = "the server closed its stream";
    try (Response response = site.call("GET", site.url, null, Map.of())) {
      if (!ServerEvents.isIn(response)) {
        throw new IOException(
            Site.complaint(response) + " If it is a newer server, set its type to http.");
      }
      new ServerEvents()
          .read(
              response.body().source(),
              () -> true,
              (type, data) -> {
                if (type.equals("endpoint")) {
                  endpoint.complete(site.within(response.request().url(), data));
                } else {
                  inbox.receive(data);
                }
              });
    } catch (IOException | DeputyException e) {
      ending = DeputyException.describe(e);
    }
    inbox.end(ending);
    endpoint.completeExceptionally(new IOException(ending));
  }

  @Override
  public void send(JsonNode message, Map<String, String> headers)
      throws IOException, InterruptedException {
    if (!begun.getAndSet(true)) {
      Thread.startVirtualThread(this::read);
    }
    try (Response response = site.call("POST", endpoint.get(), message, headers)) {
      if (!response.isSuccessful()) {
        throw new IOException(Site.complaint(response));
      }
    } catch (ExecutionException e) {
      throw new IOException(inbox.ending(), e);
    }
  }

  @Override
  public void close() {
    site.close();
  }
}
