package dev.deputy.guard;

import dev.deputy.base.Json;
import dev.deputy.permission.Action;
import dev.deputy.permission.Limits;
import dev.deputy.permission.WriteScope;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.provider.Secrets;
import dev.deputy.tool.Effect;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the agent can never do, whatever its mode and whoever approves. */
record LimitGate(AgentScope scope, BooleanSupplier hasSandbox) implements Gate {
  @Override
  public Verdict check(Attempt<?> attempt) {
    String refusal = refusal(attempt);
    return refusal == null ? new Pass(attempt) : new Refuse(refusal, attempt);
  }

  private @Nullable String refusal(Attempt<?> attempt) {
    Action action = attempt.action();
    Limits limits = scope.limits();
    String refusal =
        limits.refusal(
            action, () -> attempt.tool() instanceof BuiltInTool && hasSandbox.getAsBoolean());
    if (refusal != null) {
      return refusal;
    }
    if (!action.isReadOnly()
        && !action.meansToRead()
        && Json.write(attempt.call().input()).contains(Secrets.MASK)) {
      return Secrets.MASK
          + " stands for a key that you were not shown, and writing it would destroy that key. Use Edit on the other lines.";
    }
    // A fork is shown its parent's tools, to share the cache, but cannot use them all.
    if (!scope.info().isMain() && BuiltInTool.Trait.MAIN_ONLY.isOf(attempt.tool())) {
      return "Only the main agent can use " + action.tool() + ".";
    }
    if (changesUnseen(attempt)) {
      if (limits.scopes().stream().anyMatch(WriteScope::isPlanMode)) {
        return "Plan mode allows no changes, and " + action.tool() + " may make some.";
      }
      if (!action.tool().startsWith("mcp__") && !scope.spec().namesOutsideTool(action.tool())) {
        return action.tool()
            + " may make changes, and "
            + limits.scopes().getLast().describe()
            + ". The agent's file must name it in tools.";
      }
    }
    return scope.skillEffects().denials.stream()
        .filter(action::isCaughtBy)
        .findFirst()
        .map(rule -> "The rule " + rule + " denies this.")
        .orElse(null);
  }

  /** Only Bash runs its command in the sandbox. */
  private static boolean changesUnseen(Attempt<?> attempt) {
    Effect effect = attempt.action().effect();
    return !attempt.action().isReadOnly()
        && (effect instanceof Effect.External
            || (effect instanceof Effect.Runs && !(attempt.tool() instanceof BuiltInTool)));
  }
}
