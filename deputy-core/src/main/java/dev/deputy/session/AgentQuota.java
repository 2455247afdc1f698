package dev.deputy.session;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.ports.User;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** How many agents one prompt may start, and whether the user has agreed to many. */
final class AgentQuota {
  private final int cap;
  private final int confirmPast;
  private final AtomicInteger started = new AtomicInteger();
  private final Lock asking = new ReentrantLock();
  private @Nullable Boolean confirmed;

  AgentQuota(int cap, int confirmPast) {
    this.cap = cap;
    this.confirmPast = confirmPast;
  }

  /** Counts one more agent, or throws. */
  void admit(User user, String callId, Path cwd) throws InterruptedException {
    int count = started.incrementAndGet();
    if (count > cap) {
      throw new DeputyException(
          "This prompt has started "
              + cap
              + " agents, the most allowed (setting maxAgentsPerPrompt). Finish with what you have.");
    }
    if (count <= confirmPast || !user.isPresent()) {
      return;
    }
    asking.lockInterruptibly();
    try {
      if (confirmed == null) {
        var call =
            new Block.Call(
                callId,
                "Agent",
                Json.object("description", "Start more than " + confirmPast + " agents"));
        confirmed =
            user.ask(
                    new User.Question(
                        call,
                        "this prompt has already started " + confirmPast + " agents",
                        List.of(),
                        cwd))
                .allowed();
      }
      if (!confirmed) {
        throw new DeputyException(
            "The user declined to start more agents. Finish with what you have.");
      }
    } finally {
      asking.unlock();
    }
  }
}
