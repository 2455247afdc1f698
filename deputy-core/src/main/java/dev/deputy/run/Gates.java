package dev.deputy.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.event.Approver;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.event.Tally;
import dev.deputy.hook.Hook;
import dev.deputy.hook.HookResult;
import dev.deputy.journal.Entry;
import dev.deputy.model.Block;
import dev.deputy.model.Usage;
import dev.deputy.permission.Action;
import dev.deputy.permission.Permission;
import dev.deputy.permission.RequiredAccess;
import dev.deputy.permission.Verdict;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolNames;
import dev.deputy.tool.ToolResult;
import dev.deputy.tools.files.ReadTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The one path from a call to its effect, for every tool and every way of starting an agent:
 * offered tools, valid input, hooks, hard limits, permission, journal, run.
 */
final class Gates {
  /** A call whose input is understood. */
  private record Ready<I>(Block.Call call, Tool<I> tool, I input, Action action) {}

  /** A gate said no. The message tells the model why. */
  private static final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
      super(message);
    }
  }

  private final Agent agent;
  private final CallContext context;
  private final boolean mayAsk;
  private HookResult said = HookResult.NOTHING;

  /** Without {@code mayAsk}, a call that needs approval is refused. */
  Gates(Agent agent, CallContext context, boolean mayAsk) {
    this.mayAsk = mayAsk;
    this.agent = agent;
    this.context = context;
  }

  ToolResult pass(Block.Call call) throws IOException, InterruptedException {
    try {
      Tool<?> tool = agent.toolbox.find(call.name());
      if (tool != null) {
        return run(admit(tool, call));
      }
      String message =
          "You have no tool named "
              + call.name()
              + ". Your tools: "
              + Text.line(String.join(", ", agent.toolbox.names()), 2000)
              + ".";
      if (ToolNames.BUILT_IN.contains(call.name()) || call.name().startsWith("mcp__")) {
        throw new Refusal(message);
      }
      return ToolResult.error(message);
    } catch (Refusal refusal) {
      String reason = DeputyException.describe(refusal);
      context.add(
          new Tally(Usage.NONE, 0, List.of(), 0, 0, 0, Map.of(Text.line(call.name(), 128), 1)));
      agent.tree.emit(new Event.Denied(agent.info, call, reason));
      return ToolResult.error("Denied. " + reason).and(said.context());
    }
  }

  /** Why the call may not run, or null. It does not run it. */
  @Nullable String refusal(Block.Call call) throws InterruptedException {
    Tool<?> tool = agent.toolbox.find(call.name());
    try {
      if (tool == null) {
        return agent.info.name() + " has no " + call.name() + " tool.";
      }
      admit(tool, call);
      return null;
    } catch (Refusal refusal) {
      return refusal.getMessage();
    }
  }

  private <I> Ready<I> admit(Tool<I> tool, Block.Call call) throws InterruptedException, Refusal {
    Ready<I> ready = withinLimits(guarded(understand(tool, call, call.input())));
    JsonNode edited = permitted(ready);
    if (edited != null && !edited.equals(ready.call.input())) {
      ready = guarded(understand(tool, call, edited));
    }
    // An approval can take minutes, in which links and modes change, so the limits are checked last
    // too.
    if (edited != null) {
      ready = withinLimits(understand(tool, call, ready.call.input()));
    }
    return ready;
  }

  /**
   * Hooks get an absolute path without dots, as Claude Code gives them, and the tool gets the same
   * one.
   */
  private <I> Ready<I> understand(Tool<I> tool, Block.Call call, JsonNode written) {
    if (!(written instanceof ObjectNode object)) {
      throw new DeputyException(
          "The input is not a JSON object: " + Text.line(Json.write(written), 200));
    }
    ObjectNode json =
        NearMisses.correct(object, tool.spec().schema(), ToolNames.BUILT_IN.contains(call.name()));
    for (String key :
        ToolNames.BUILT_IN.contains(call.name())
            ? List.of("file_path", "notebook_path")
            : List.<String>of()) {
      if (json.path(key).isString()) {
        json.put(key, context.resolve(Json.text(json, key)).normalize().toString());
      }
    }
    I input = Json.read(json, tool.input());
    return new Ready<>(
        new Block.Call(call.id(), call.name(), json),
        tool,
        input,
        Action.of(call.name(), json, tool.effect(input, context), agent.workingFolder));
  }

  /** When one hook rewrites the input, the others judge the new input too. */
  private <I> Ready<I> guarded(Ready<I> original) throws InterruptedException, Refusal {
    Ready<I> ready = original;
    Set<Hook> rewriters = new HashSet<>();
    HookResult carried = HookResult.NOTHING;
    while (true) {
      Map<Hook, HookResult> answers =
          agent.hooks.onCall(Hook.GUARD, ready.call, ready.action, Json::object, rewriters);
      HookResult round = Hooks.sum(answers);
      said = carried.plus(round);
      if (round.halt() != null || round.block() != null) {
        throw refusalBy(round);
      }
      JsonNode current = ready.call.input();
      var rewrite =
          answers.entrySet().stream()
              .filter(
                  answer ->
                      answer.getValue().input() != null
                          && !current.equals(answer.getValue().input()))
              .findFirst();
      if (rewrite.isEmpty()) {
        return ready;
      }
      rewriters.add(rewrite.get().getKey());
      carried = carried.plus(rewrite.get().getValue());
      ready = understand(ready.tool, ready.call, requireNonNull(rewrite.get().getValue().input()));
    }
  }

  private Refusal refusalBy(HookResult say) {
    if (say.halt() != null) {
      agent.stop(new Interrupter.Stop(Outcome.Reason.HOOK, say.halt()));
    }
    return new Refusal(requireNonNullElse(say.block(), say.halt()));
  }

  private <I> Ready<I> withinLimits(Ready<I> ready) throws Refusal {
    String refusal = agent.limits().refusal(ready.action, agent.commands::hasSandbox);
    if (refusal == null) {
      refusal = agent.toolbox.refusal(ready.action);
    }
    if (refusal != null) {
      throw new Refusal(refusal);
    }
    return ready;
  }

  /** Null if the call runs unasked; else the input that was approved. */
  private @Nullable JsonNode permitted(Ready<?> ready) throws InterruptedException, Refusal {
    PermissionMode mode = agent.mode();
    Verdict verdict =
        said.ask()
            ? new Verdict.Ask("a hook asks first", true)
            : new Permission(agent.limits(), mode, agent.folders(), agent.readable(), agent.grants)
                .judge(
                    ready.action,
                    said.allow()
                        || (ready.action.script() != null && agent.commands.sandboxVouches()));
    if (!(verdict instanceof Verdict.Ask ask)) {
      return null;
    }
    String needs = ready.call.name() + " needs approval here: " + ask.reason() + ".";
    if (!mayAsk) {
      throw new Refusal(needs + " Add a rule for it to the skill's allowed-tools.");
    }
    if (mode == PermissionMode.DONT_ASK
        || (mode == PermissionMode.PLAN && agent.spec.mode() == PermissionMode.DONT_ASK)) {
      throw new Refusal(
          needs + " This mode asks nobody. Find another way, or report what you could not do.");
    }
    HookResult hooks =
        Hooks.sum(
            agent.hooks.onCall(
                "PermissionRequest", ready.call, ready.action, Json::object, Set.of()));
    if (hooks.block() != null || hooks.halt() != null) {
      throw refusalBy(hooks);
    }
    if (hooks.allow()) {
      return requireNonNullElse(hooks.input(), ready.call.input());
    }
    Decision decision =
        mode == PermissionMode.AUTO && !ask.personOnly()
            ? AutoJudge.decide(agent, ready.call)
            : askUser(ready, ask, needs);
    if (!decision.allowed()) {
      throw new Refusal(
          decision.message().isBlank()
              ? "The user said no. Do not try it another way."
              : decision.message());
    }
    agent.tree.rules.grant(decision.rules());
    return requireNonNullElse(decision.input(), ready.call.input());
  }

  private Decision askUser(Ready<?> ready, Verdict.Ask ask, String needs)
      throws InterruptedException {
    Approver approver = agent.workspace.options.approver;
    if (approver == null) {
      return Decision.deny(
          needs + " There is nobody to ask. Do not work around it; report what you could not do.");
    }
    var request =
        new Event.Approval(
            agent.info,
            ready.call,
            ask.reason(),
            ask.personOnly() ? List.of() : ready.action.suggestedRules(),
            context.cwd());
    agent.tree.emit(request);
    agent.hooks.fire(
        "Notification",
        "permission_prompt",
        () ->
            Json.object(
                "notification_type",
                "permission_prompt",
                "message",
                agent.info.name() + " asks to use " + ready.call.name()));
    try {
      return approver.decide(request);
    } catch (RuntimeException e) {
      return Decision.deny(needs + " Asking failed: " + DeputyException.describe(e));
    }
  }

  private <I> ToolResult run(Ready<I> ready) throws IOException, InterruptedException {
    if (!ready.action.isReadOnly() || ready.tool instanceof SendMessageTool) {
      agent.record(new Entry.Intent(ready.call.id()));
    }
    long began = System.nanoTime();
    ToolResult result = ToolResult.error("interrupted");
    try {
      result = ready.tool.run(ready.input, context);
    } catch (IOException | RuntimeException e) {
      result = ToolResult.error(DeputyException.describe(e));
    } finally {
      count(ready.action, result);
    }
    if (ready.action.effect() instanceof Effect.Reads reads
        && ready.tool instanceof ReadTool
        && !result.error()) {
      agent.briefing.afterReading(Disk.real(reads.path()));
    }
    return afterHooks(
            ready, ready.tool instanceof Children.Delegating ? result : bounded(result), began)
        .and(said.context());
  }

  private void count(Action action, ToolResult result) {
    boolean command = action.script() != null;
    Stream<Path> changed =
        result.error()
            ? action.redirected().stream().filter(Files::exists)
            : action.needs().stream()
                .flatMap(
                    need ->
                        need instanceof RequiredAccess.Touch touch
                                && touch.writes()
                                && !Files.isDirectory(touch.real())
                            ? Stream.of(touch.real())
                            : Stream.empty())
                .distinct();
    boolean unseen =
        action.effect() instanceof Effect.External external
            ? !external.readOnly()
            : action.needs().stream()
                .anyMatch(
                    need ->
                        need instanceof RequiredAccess.Unknown
                            || (need instanceof RequiredAccess.Run run
                                && !run.readOnly()
                                && !run.editsFiles()
                                && !run.command().hidden()));
    context.add(
        new Tally(
            Usage.NONE,
            0,
            changed.map(path -> Disk.shown(context.cwd(), path)).sorted().toList(),
            command ? 1 : 0,
            command && result.error() ? 1 : 0,
            unseen ? 1 : 0,
            Map.of()));
  }

  /** No tool may flood the context, whoever wrote it. */
  private ToolResult bounded(ToolResult result) {
    String text = result.text();
    int limit = new Conversation(agent).resultTokens();
    if (text.length() < limit || Text.tokens(text) <= limit) {
      return result;
    }
    return ToolResult.of(Text.endsInTokens(text, Math.min(5000, limit * 3 / 4)), result.error())
        .and("[Cut. The whole result is in " + agent.saveOutput(text) + "]");
  }

  private ToolResult afterHooks(Ready<?> ready, ToolResult result, long began) {
    try {
      HookResult say =
          Hooks.sum(
              agent.hooks.onCall(
                  result.error() ? "PostToolUseFailure" : "PostToolUse",
                  ready.call,
                  ready.action,
                  () ->
                      Json.object(
                          "duration_ms",
                          (System.nanoTime() - began) / 1_000_000,
                          "error",
                          result.error() ? result.text() : null,
                          "tool_response",
                          result.error()
                              ? null
                              : requireNonNullElse(
                                  result.data(), Json.object("content", result.text()))),
                  Set.of()));
      if (say.halt() != null) {
        agent.stop(new Interrupter.Stop(Outcome.Reason.HOOK, say.halt()));
      }
      JsonNode output = say.output();
      ToolResult shown =
          output == null
              ? result
              : ToolResult.of(
                  Stream.of(output, output.path("content"), output.path("stdout"))
                      .filter(JsonNode::isString)
                      .map(JsonNode::stringValue)
                      .findFirst()
                      .orElseGet(() -> Json.write(output)),
                  result.error());
      return shown.and(requireNonNullElse(say.block(), "")).and(say.context());
    } catch (InterruptedException e) {
      return result;
    } // the work is done, so its result is kept
  }
}
