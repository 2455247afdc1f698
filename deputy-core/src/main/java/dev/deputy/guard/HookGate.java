package dev.deputy.guard;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.hook.Hook;
import dev.deputy.hook.HookResult;
import dev.deputy.ports.Control;
import dev.deputy.ports.Hooks;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** The PreToolUse hooks. When one rewrites the input, the others judge the new input too. */
record HookGate(Hooks hooks, Control control) implements Gate {
  @Override
  public Verdict check(Attempt<?> original) throws InterruptedException {
    Attempt<?> attempt = original;
    Set<Hook> rewriters = new HashSet<>();
    HookResult carried = HookResult.NOTHING;
    while (true) {
      Map<Hook, HookResult> answers =
          hooks.onCall(Hook.GUARD, attempt.call(), attempt.action(), Json::object, rewriters);
      HookResult said = carried.plus(HookResult.sum(answers.values()));
      if (said.halt() != null || said.block() != null) {
        return refusal(said, control);
      }
      JsonNode current = attempt.call().input();
      var rewrite =
          answers.entrySet().stream()
              .filter(
                  answer ->
                      answer.getValue().input() != null
                          && !current.equals(answer.getValue().input()))
              .findFirst();
      if (rewrite.isEmpty()) {
        return new Pass(attempt.after(said));
      }
      rewriters.add(rewrite.get().getKey());
      carried = carried.plus(rewrite.get().getValue());
      attempt = attempt.with(requireNonNull(rewrite.get().getValue().input()), attempt.approval());
    }
  }

  static Refuse refusal(HookResult said, Control control) {
    if (said.halt() != null) {
      control.halt(said.halt());
    }
    return new Refuse(requireNonNullElse(said.block(), said.halt()), said.context());
  }
}
