package dev.deputy.ports;

import dev.deputy.hook.Hook;
import dev.deputy.hook.HookResult;
import dev.deputy.model.Block;
import dev.deputy.permission.Action;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The hooks that apply to one agent. */
public interface Hooks {
  /** What the notes are about that Stop hooks cause. */
  String STOP_NOTE = "stop hook";

  /** With a null target, matchers are ignored. */
  HookResult fire(String event, @Nullable String target, Supplier<ObjectNode> fields)
      throws InterruptedException;

  /** Fires the hooks that match a call, but for some, and gives what each said. */
  Map<Hook, HookResult> onCall(
      String event, Block.Call call, Action action, Supplier<ObjectNode> fields, Set<Hook> except)
      throws InterruptedException;

  default HookResult onCall(
      String event, Block.Call call, Action action, Supplier<ObjectNode> fields)
      throws InterruptedException {
    return HookResult.sum(onCall(event, call, action, fields, Set.of()).values());
  }

  /** Fires SessionStart, and gives the agent what the hooks say. */
  void startSession(String source) throws InterruptedException;

  /** Waits for the async hooks that could not wake this agent once it has ended. */
  void awaitWaking() throws InterruptedException;

  /** From now on, the async hooks that still run are not heard. */
  void abandonAsync();
}
