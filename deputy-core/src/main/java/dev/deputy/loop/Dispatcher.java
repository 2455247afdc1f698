package dev.deputy.loop;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.event.Tally;
import dev.deputy.journal.Entry;
import dev.deputy.model.Block;
import dev.deputy.model.Reply;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Events;
import dev.deputy.ports.Slot;
import dev.deputy.ports.Spending;
import dev.deputy.ports.Tools;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolResult;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Gets every call of a reply its result. Calls that change nothing run side by side; the others in
 * order.
 *
 * @param rejoin answers a call whose child was started before a crash
 * @param mask takes keys out of a text
 */
public record Dispatcher(
    AgentScope scope,
    AgentLog log,
    Tools tools,
    Calls calls,
    Events events,
    Spending spending,
    Function<Entry.Spawned, Calls.Done> rejoin,
    UnaryOperator<String> mask) {
  void answerCalls(Cancellation cancellation, Slot slot) {
    List<Block.Call> open = log.read(transcript -> transcript.history.unanswered());
    if (!open.isEmpty() && log.read(transcript -> transcript.run().stop) != Reply.Stop.END) {
      refuseCalls(
          "Not run: your reply was cut off, so this call may be incomplete. Make it again, in smaller parts if it was long.");
      return;
    }
    List<CompletableFuture<Void>> lookups = new ArrayList<>();
    List<CompletableFuture<Void>> delegations = new ArrayList<>();
    try {
      for (Block.Call call : open.stream().map(tools::canonical).toList()) {
        Tool<?> tool = tools.find(call.name());
        Runnable answer = () -> answer(call, cancellation);
        if (BuiltInTool.Trait.DELEGATES.isOf(tool)) {
          delegations.add(CompletableFuture.runAsync(answer, Thread::startVirtualThread));
        } else if (tool != null && tool.concurrent() && open.size() > 1) {
          lookups.add(CompletableFuture.runAsync(answer, Thread::startVirtualThread));
        } else {
          join(lookups);
          answer.run();
          scope.mayHaveChangedDisk();
        }
      }
      join(lookups);
    } finally {
      if (!delegations.isEmpty()) {
        slot.release();
      }
      join(delegations);
    }
  }

  private static void join(List<CompletableFuture<Void>> running) {
    try {
      CompletableFuture.allOf(running.toArray(new CompletableFuture<?>[0])).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    running.clear();
  }

  /** Providers reject a history with an open call, so those that will never run get this result. */
  public void refuseCalls(String why) {
    for (Block.Call call : log.read(transcript -> transcript.history.unanswered())) {
      events.emit(header -> new Event.Calling(header, call));
      record(call, wasBegun(call) ? outcomeUnknown() : failure(why));
    }
  }

  private void answer(Block.Call call, Cancellation cancellation) {
    events.emit(header -> new Event.Calling(header, call));
    Calls.Done done;
    boolean ran = false;
    try {
      done = run(call, cancellation);
      ran = !BuiltInTool.Trait.DELEGATES.isOf(tools.find(call.name())) && !cancellation.wasCutOff();
    } catch (InterruptedException e) {
      done =
          wasBegun(call)
              ? outcomeUnknown()
              : failure("Not run: it was interrupted before it began, and did nothing.");
    } catch (RuntimeException | LinkageError | AssertionError e) {
      done = failure(DeputyException.describe(e));
    }
    if (cancellation.isSuspended() && !ran) {
      // It stays open in the journal, and is taken up when the session is resumed.
      events.emit(header -> new Event.Answered(header, call, ToolResult.error("Suspended.")));
    } else {
      record(call, done);
    }
  }

  private Calls.Done run(Block.Call call, Cancellation cancellation) throws InterruptedException {
    Entry.Spawned spawned = log.read(transcript -> transcript.spawnedBy(call.id()));
    if (log.read(transcript -> transcript.wasAboutToRun(call.id()))) {
      return outcomeUnknown();
    }
    if (spawned != null) {
      return cancellation.call(() -> rejoin.apply(spawned));
    }
    if (spending.nanosLeft() <= 0) {
      return failure("Not run: " + spending.exhausted() + ".");
    }
    Calls.Admission admission = cancellation.call(() -> calls.admit(call, Calls.Asking.USER));
    if (admission.refusal() != null) {
      return admission.run();
    }
    return BuiltInTool.Trait.DELEGATES.isOf(tools.find(call.name()))
        ? cancellation.call(admission::run)
        : cancellation.finish(admission::run);
  }

  /** Whether an earlier process had started on it. */
  private boolean wasBegun(Block.Call call) {
    return log.read(
        transcript ->
            transcript.wasAboutToRun(call.id()) || transcript.spawnedBy(call.id()) != null);
  }

  private static Calls.Done outcomeUnknown() {
    return failure(
        "Outcome unknown: Deputy was stopped while this call ran, and did not run it again. It may have done all, some or none of its work. Check before you repeat it.");
  }

  private static Calls.Done failure(String text) {
    return new Calls.Done(ToolResult.error(text), Tally.ONE_CALL);
  }

  private void record(Block.Call call, Calls.Done done) {
    ToolResult result = done.result();
    List<Block> content =
        result.content().stream()
            .map(
                block ->
                    block instanceof Block.Words words
                        ? new Block.Words(mask.apply(words.text()))
                        : block)
            .toList();
    try {
      log.append(
          new Entry.Answered(new Block.Result(call.id(), content, result.error()), done.tally()));
    } finally {
      events.emit(
          header ->
              new Event.Answered(
                  header, call, new ToolResult(content, result.error(), masked(result.data()))));
    }
  }

  private @Nullable JsonNode masked(@Nullable JsonNode data) {
    String text = data == null ? "" : Json.write(data);
    String safe = mask.apply(text);
    return safe.equals(text) ? data : Json.parseOrMissing(safe);
  }
}
