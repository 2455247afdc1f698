package dev.deputy.testkit;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** One agent's replies, in order. Past the last one, that one repeats. */
public final class Script {
  /** Computes a reply from the request. It may block or throw, as a real model would. */
  @FunctionalInterface
  public interface Step {
    Reply reply(ModelRequest request) throws ModelException, InterruptedException;
  }

  private final List<Step> steps = new CopyOnWriteArrayList<>();

  Script() {}

  public Script says(String text) {
    return then(unused -> text(text));
  }

  public Script calls(String tool, Map<String, ?> input) {
    return then(unused -> reply(call(tool, input)));
  }

  /** Calls the Agent tool and waits for the report. */
  public Script delegates(String agent, String task) {
    return then(unused -> reply(delegation(agent, task, false)));
  }

  public Script delegatesInBackground(String agent, String task) {
    return then(unused -> reply(delegation(agent, task, true)));
  }

  public Script then(Step step) {
    steps.add(step);
    return this;
  }

  public static Reply text(String text) {
    return reply(new Block.Words(text));
  }

  /** A reply of these blocks. Deputy estimates its tokens. */
  public static Reply reply(Block... blocks) {
    return new Reply(List.of(blocks), Reply.Stop.END, Usage.NONE);
  }

  public static Block.Call call(String tool, Map<String, ?> input) {
    return new Block.Call("call_" + Disk.randomId(), tool, Json.tree(input));
  }

  public static Block.Call delegation(String agent, String task, boolean background) {
    return call(
        "Agent",
        Map.of(
            "subagent_type",
            agent,
            "description",
            task,
            "prompt",
            task,
            "run_in_background",
            background));
  }

  /** A fork's own steps begin after the history that it inherited. */
  Reply reply(ModelRequest request) throws ModelException, InterruptedException {
    int step = 0;
    for (Message message : request.messages()) {
      boolean forksHere =
          request.agent().equals("fork")
              && message.role() == Message.Role.USER
              && message.text().contains("You are now a fork");
      step = forksHere ? 0 : message.role() == Message.Role.ASSISTANT ? step + 1 : step;
    }
    return steps.get(Math.min(step, steps.size() - 1)).reply(request);
  }
}
