package dev.deputy.run;

import dev.deputy.base.DeputyException;
import dev.deputy.event.Event;
import dev.deputy.event.Tally;
import dev.deputy.journal.Entry;
import dev.deputy.model.Block;
import dev.deputy.model.Reply;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Gets every call of a reply its result. Calls that change nothing run side by side; the others in
 * order.
 */
final class Dispatcher {
  private final Agent agent;

  Dispatcher(Agent agent) {
    this.agent = agent;
  }

  void answerCalls() {
    List<Block.Call> calls = agent.read(transcript -> transcript.history.unanswered());
    if (!calls.isEmpty() && agent.read(transcript -> transcript.run().stop) != Reply.Stop.END) {
      refuseCalls(
          "Not run: your reply was cut off, so this call may be incomplete. Make it again, in smaller parts if it was long.");
      return;
    }
    List<CompletableFuture<Void>> lookups = new ArrayList<>();
    List<CompletableFuture<Void>> delegations = new ArrayList<>();
    try {
      for (Block.Call call : calls.stream().map(agent.toolbox::unwrap).toList()) {
        Tool<?> tool = agent.toolbox.find(call.name());
        if (tool instanceof Children.Delegating) {
          delegations.add(
              CompletableFuture.runAsync(() -> answer(call), Thread::startVirtualThread));
        } else if (tool != null && tool.concurrent() && calls.size() > 1) {
          lookups.add(CompletableFuture.runAsync(() -> answer(call), Thread::startVirtualThread));
        } else {
          join(lookups);
          answer(call);
          agent.changedAt = System.nanoTime();
        }
      }
      join(lookups);
    } finally {
      if (!delegations.isEmpty()) {
        agent.releaseSlot();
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
  void refuseCalls(String why) {
    agent
        .read(transcript -> transcript.history.unanswered())
        .forEach(call -> record(call, ToolResult.error(why), Tally.NONE));
  }

  private void answer(Block.Call call) {
    agent.tree.emit(new Event.Calling(agent.info, call));
    var context = new CallContext(agent, call.id());
    Entry.Spawned spawned = agent.read(transcript -> transcript.spawnedBy(call.id()));
    ToolResult result;
    try {
      if (agent.read(transcript -> transcript.wasAboutToRun(call.id()))) {
        result =
            ToolResult.error(
                "Outcome unknown: Deputy was stopped while this call ran, and did not run it again. It may have done all, some or none of its work. Check before you repeat it.");
      } else if (spawned != null) {
        result = agent.recovery.rejoin(spawned, context);
      } else if (agent.account.nanosLeft() <= 0) {
        result = ToolResult.error("Not run: " + agent.account.exhausted() + ".");
      } else {
        result = agent.interrupter.run(() -> new Gates(agent, context, true).pass(call));
      }
    } catch (InterruptedException e) {
      result =
          ToolResult.error("Interrupted before it finished. It may have done part of its work.");
    } catch (IOException | RuntimeException | LinkageError e) {
      result = ToolResult.error(DeputyException.describe(e));
    }
    record(call, result, context.tally());
  }

  private void record(Block.Call call, ToolResult result, Tally tally) {
    List<Block> content =
        result.content().stream()
            .map(
                block ->
                    block instanceof Block.Words words
                        ? new Block.Words(agent.workspace.withoutKeys(words.text()))
                        : block)
            .toList();
    agent.record(new Entry.Answered(new Block.Result(call.id(), content, result.error()), tally));
    agent.tree.emit(
        new Event.Answered(
            agent.info, call, new ToolResult(content, result.error(), result.data())));
  }
}
