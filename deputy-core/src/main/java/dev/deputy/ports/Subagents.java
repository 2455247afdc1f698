package dev.deputy.ports;

import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.resolve.RunSpec;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One agent's subagents. Each report reaches it exactly once. */
public interface Subagents {
  /** A subagent's run. */
  record Child(
      AgentInfo info, RunSpec spec, boolean background, CompletableFuture<Outcome> outcome) {}

  /** What became of a message. */
  record Delivery(String agentId, boolean resumed) {
    public String describe() {
      return resumed
          ? "Resumed in the background. agentId: "
              + agentId
              + "\nIts report will arrive as a message."
          : "Sent. It will read the message after its current step.";
    }
  }

  /** Who sends a message. */
  enum Sender {
    AGENT,
    USER
  }

  Child start(SpawnRequest request) throws InterruptedException;

  /** The child that a call started before a crash. It goes on, or has its outcome. */
  Child rejoin(Entry.Spawned spawned);

  /** Steers a running descendant, or resumes a finished child. */
  Delivery send(String to, String text, String callId, Sender sender) throws InterruptedException;

  /** Stops a descendant by its id or name, and waits for it. False if it is not running. */
  boolean stop(String idOrName);

  List<AgentInfo> running();
}
