package dev.deputy.guard;

import dev.deputy.base.Json;
import dev.deputy.event.Decision;
import dev.deputy.hook.HookResult;
import dev.deputy.permission.Action;
import dev.deputy.permission.Permission;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Control;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.User;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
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
    BooleanSupplier hasSandbox,
    boolean sandboxReplacesApproval)
    implements Gate {
  @Override
  public Verdict check(Attempt<?> attempt) throws InterruptedException {
    // An answer stands, even if the rules have been loosened since the question.
    if (user.hasAnswered(attempt.call())) {
      return decided(
          attempt,
          user.ask(
              new User.Question(
                  attempt.call(),
                  "it was asked before the restart",
                  List.of(),
                  attempt.context().cwd())));
    }
    PermissionMode mode = scope.mode();
    Action action = attempt.action();
    var permission =
        new Permission(
            scope.limits(),
            mode,
            scope.folders(),
            scope.readable(),
            scope.skillEffects().grantsInForce());
    if (!attempt.hooks().ask() && restsOnSandbox(attempt, permission)) {
      attempt.context().restOnSandbox();
      return new Pass(attempt);
    }
    Permission.Ask ask =
        attempt.hooks().ask()
            ? new Permission.Ask("a hook asks first", true)
            : permission.judge(action, attempt.hooks().allow()).orElse(null);
    if (ask == null) {
      return new Pass(attempt);
    }
    // A rehearsal's error tells of the file, so it is only for one that may be read unasked.
    if (action.effect() instanceof Effect.Writes(Path file)
        && permission
            .judge(
                Action.of("Read", Json.object(), new Effect.Reads(file), scope.workingFolder()),
                false)
            .isEmpty()) {
      attempt.rehearse();
    }
    String needs = attempt.call().name() + " needs approval here: " + ask.reason() + ".";
    if (attempt.asking() == Calls.Asking.NOBODY) {
      return new Refuse(needs + " Add a rule for it to the skill's allowed-tools.", attempt);
    }
    if (mode == PermissionMode.DONT_ASK
        || (mode == PermissionMode.PLAN && scope.spec().mode() == PermissionMode.DONT_ASK)) {
      return new Refuse(needs + " This mode asks nobody. " + permission.alternatives(), attempt);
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
            : user.isPresent()
                ? askUser(attempt, ask)
                : Decision.deny(needs + " There is nobody to ask. " + permission.alternatives());
    return decided(attempt, decision);
  }

  private Verdict decided(Attempt<?> attempt, Decision decision) {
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

  /** Only Bash runs its command in the sandbox. */
  private boolean restsOnSandbox(Attempt<?> attempt, Permission permission) {
    Action action = attempt.action();
    return action.script() != null
        && attempt.tool() instanceof BuiltInTool
        && !permission.allowsOutright(action, attempt.hooks().allow())
        && (permission.clearsForReading(action)
            || (sandboxReplacesApproval
                && scope.mode() != PermissionMode.PLAN
                && permission.clearsForWork(action)))
        && hasSandbox.getAsBoolean();
  }

  private Decision askUser(Attempt<?> attempt, Permission.Ask ask) throws InterruptedException {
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
