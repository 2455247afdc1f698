package dev.deputy.guard;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.hook.HookResult;
import dev.deputy.model.Block;
import dev.deputy.permission.Action;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.Calls;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolNames;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A call on its way through the gates, with its input understood.
 *
 * @param hooks what its PreToolUse hooks have said
 * @param approval whether anybody had to approve it, and what they did to it
 */
record Attempt<I>(
    Block.Call call,
    Tool<I> tool,
    I input,
    Action action,
    ToolCallContext context,
    Calls.Asking asking,
    HookResult hooks,
    Approval approval) {
  enum Approval {
    NOT_NEEDED,
    GIVEN,
    GIVEN_FOR_OTHER_INPUT
  }

  /**
   * Hooks get an absolute path without dots, as Claude Code gives them, and the tool gets the same
   * one.
   */
  static <I> Attempt<I> of(
      Tool<I> tool, Block.Call call, ToolCallContext context, Calls.Asking asking) {
    if (!(call.input() instanceof ObjectNode written)) {
      throw new DeputyException(
          "The input is not a JSON object: " + Text.line(Json.write(call.input()), 200));
    }
    boolean builtIn = ToolNames.BUILT_IN.contains(call.name());
    ObjectNode json = NearMisses.correct(written, tool.spec().schema(), builtIn);
    for (String key : builtIn ? List.of("file_path", "notebook_path") : List.<String>of()) {
      if (json.path(key).isString()) {
        json.put(key, context.resolve(Json.text(json, key)).normalize().toString());
      }
    }
    I input = Json.read(json, tool.input());
    return new Attempt<>(
        new Block.Call(call.id(), call.name(), json),
        tool,
        input,
        Action.of(call.name(), json, tool.effect(input, context), context.workingFolder()),
        context,
        asking,
        HookResult.NOTHING,
        Approval.NOT_NEEDED);
  }

  /** The call with this input, understood afresh. */
  Attempt<I> with(JsonNode other, Approval given) {
    Attempt<I> next = of(tool, new Block.Call(call.id(), call.name(), other), context, asking);
    return new Attempt<>(next.call, tool, next.input, next.action, context, asking, hooks, given);
  }

  Attempt<I> after(HookResult said) {
    return new Attempt<>(call, tool, input, action, context, asking, said, approval);
  }

  void rehearse() {
    try {
      if (tool instanceof BuiltInTool<I> own) {
        own.rehearse(input, context);
      }
    } catch (IOException e) {
      throw new DeputyException(DeputyException.describe(e), e);
    }
  }

  ToolResult run() throws IOException, InterruptedException {
    return tool.run(input, context);
  }
}
