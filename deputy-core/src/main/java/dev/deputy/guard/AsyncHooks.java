package dev.deputy.guard;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.hook.Hook;
import dev.deputy.hook.HookResult;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.Hooks;
import dev.deputy.util.Mutex;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The hooks that run beside one agent. They decide nothing, and what they say arrives later. */
public final class AsyncHooks {
  private final AgentLog log;
  private final BooleanSupplier canBeWoken;
  private final Runnable wake;
  private final int maxWakes;
  private final Map<CountDownLatch, Hook> running = new ConcurrentHashMap<>();
  private final Mutex delivery = new Mutex();
  private final AtomicInteger wakesAtStop = new AtomicInteger();

  /**
   * @param canBeWoken whether the agent can start again once it has ended
   * @param maxWakes how often Stop hooks may do that for one prompt
   */
  public AsyncHooks(AgentLog log, BooleanSupplier canBeWoken, Runnable wake, int maxWakes) {
    this.log = log;
    this.canBeWoken = canBeWoken;
    this.wake = wake;
    this.maxWakes = maxWakes;
  }

  /** A Stop hook that would wake an agent which cannot be woken holds its end instead. */
  boolean takes(Hook hook) {
    return hook.isAsync()
        && !(hook.wakes() && hook.event().endsWith("Stop") && !canBeWoken.getAsBoolean());
  }

  /**
   * @param report tells the user what is for them
   */
  void start(Hook hook, Callable<HookResult> work, Consumer<HookResult> report) {
    var ended = new CountDownLatch(1);
    running.put(ended, hook);
    Thread.startVirtualThread(
        new FutureTask<>(
            () -> {
              try {
                HookResult said = work.call();
                return delivery.hold(
                    () -> {
                      if (running.containsKey(ended)) {
                        report.accept(said);
                        deliver(hook, said);
                      }
                      return said;
                    });
              } finally {
                running.remove(ended);
                ended.countDown();
              }
            }));
  }

  private void deliver(Hook hook, HookResult said) {
    if (!said.context().isEmpty()) {
      log.tell(hook.label(), said.context());
    }
    boolean atStop = hook.event().endsWith("Stop");
    if (hook.wakes()
        && said.block() != null
        && (!atStop || wakesAtStop.incrementAndGet() <= maxWakes)) {
      log.note(
          atStop ? Hooks.STOP_NOTE : "hook",
          requireNonNullElse(
                  Json.text(hook.handler().path("rewakeMessage")), hook.label() + " says:")
              + "\n"
              + said.block());
      if (canBeWoken.getAsBoolean()) {
        wake.run();
      }
    }
  }

  void beginPrompt() {
    wakesAtStop.set(0);
  }

  /** For an agent that would end for good: waits for the hooks that may still have work for it. */
  void awaitWaking() throws InterruptedException {
    for (var run : running.entrySet()) {
      if (run.getValue().wakes() && !canBeWoken.getAsBoolean()) {
        run.getKey().await();
      }
    }
  }

  /** From now on, those that still run are not heard. Gives them. */
  List<Hook> abandon() {
    return delivery.hold(
        () -> {
          List<Hook> left = List.copyOf(running.values());
          running.clear();
          return left;
        });
  }
}
