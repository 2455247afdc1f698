package dev.deputy.session;

import dev.deputy.event.Outcome;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.SpawnRequest;
import java.util.concurrent.CompletableFuture;

/**
 * One run of an agent: from a prompt to its outcome, on one thread.
 *
 * @param reporting where its outcome goes; for a call in the background that is by mail
 */
record Run(
    SpawnRequest.Reporting reporting,
    Cancellation cancellation,
    CompletableFuture<Outcome> outcome) {
  Run(SpawnRequest.Reporting reporting) {
    this(reporting, new Cancellation(), new CompletableFuture<>());
  }

  boolean isStopping() {
    return cancellation.stopped() != null;
  }
}
