package dev.deputy.guard;

import dev.deputy.base.Json;
import dev.deputy.event.Decision;
import dev.deputy.hook.HookResult;
import dev.deputy.permission.Permission;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Control;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.User;
import dev.deputy.tool.PermissionMode;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Rules and the mode decide whether a call runs unasked. If not, hooks, auto mode's judge or the
 * user do.
 */
record PermissionGate(
    AgentScope scope,
    Hooks hooks,
    Control control,
    User user,
    AutoJudge judge,
    BooleanSupplier sandboxVouches)
    implements Gate {
  @Override
  public Verdict check(Attempt<?> attempt) throws InterruptedException {
    PermissionMode mode = scope.mode();
    Permission.Ask ask =
        attempt.hooks().ask()
            ? new Permission.Ask("a hook asks first", true)
            : new Permission(
                    scope.limits(),
                    mode,
                    scope.folders(),
                    scope.readable(),
                    scope.skillEffects().grants)
                .judge(
                    attempt.action(),
                    attempt.hooks().allow()
                        || (attempt.action().script() != null && sandboxVouches.getAsBoolean()))
                .orElse(null);
    if (ask == null) {
      return new Pass(attempt);
    }
    String needs = attempt.call().name() + " needs approval here: " + ask.reason() + ".";
    if (attempt.asking() == Calls.Asking.NOBODY) {
      return new Refuse(needs + " Add a rule for it to the skill's allowed-tools.", attempt);
    }
    if (mode == PermissionMode.DONT_ASK
        || (mode == PermissionMode.PLAN && scope.spec().mode() == PermissionMode.DONT_ASK)) {
      return new Refuse(
          needs + " This mode asks nobody. Find another way, or report what you could not do.",
          attempt);
    }
    HookResult said =
        hooks.onCall("PermissionRequest", attempt.call(), attempt.action(), Json::object);
    if (said.block() != null || said.halt() != null) {
      return HookGate.refusal(said, control);
    }
    if (said.allow()) {
      return approved(attempt, said.input());
    }
    Decision decision =
        mode == PermissionMode.AUTO && !ask.personOnly()
            ? judge.decide(attempt.call())
            : askUser(attempt, ask, needs);
    if (!decision.allowed()) {
      return new Refuse(
          decision.message().isBlank()
              ? "The user said no. Do not try it another way."
              : decision.message(),
          attempt);
    }
    if (!decision.rules().isEmpty()) {
      control.allow(decision.rules());
    }
    return approved(attempt, decision.input());
  }

  /**
   * An approval can take minutes, in which links change, so even the same input is understood
   * afresh.
   */
  private static Verdict approved(Attempt<?> attempt, @Nullable JsonNode edited) {
    JsonNode asked = attempt.call().input();
    return new Pass(
        edited == null || edited.equals(asked)
            ? attempt.with(asked, Attempt.Approval.GIVEN)
            : attempt.with(edited, Attempt.Approval.GIVEN_FOR_OTHER_INPUT));
  }

  private Decision askUser(Attempt<?> attempt, Permission.Ask ask, String needs)
      throws InterruptedException {
    if (!user.isPresent()) {
      return Decision.deny(
          needs + " There is nobody to ask. Do not work around it; report what you could not do.");
    }
    hooks.fire(
        "Notification",
        "permission_prompt",
        () ->
            Json.object(
                "notification_type",
                "permission_prompt",
                "message",
                scope.info().name() + " asks to use " + attempt.call().name()));
    return user.ask(
        new User.Question(
            attempt.call(),
            ask.reason(),
            ask.personOnly() ? List.of() : attempt.action().suggestedRules(),
            attempt.context().cwd()));
  }
}
