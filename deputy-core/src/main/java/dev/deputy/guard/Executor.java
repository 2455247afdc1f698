package dev.deputy.guard;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.changes.ChangeTracker;
import dev.deputy.event.Tally;
import dev.deputy.hook.HookResult;
import dev.deputy.journal.Entry;
import dev.deputy.model.Usage;
import dev.deputy.permission.Action;
import dev.deputy.permission.RequiredAccess;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Context;
import dev.deputy.ports.Control;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.Model;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Runs a call that has passed the gates: its intent goes into the journal first, and its result is
 * counted, bounded and shown to hooks.
 *
 * @param mask takes keys out of a text
 */
public record Executor(
    AgentScope scope,
    AgentLog log,
    Model model,
    Hooks hooks,
    Control control,
    Context context,
    ChangeTracker changes,
    UnaryOperator<String> mask) {
  Calls.Done run(Attempt<?> attempt) {
    Action action = attempt.action();
    if (!action.isReadOnly() || BuiltInTool.Trait.NOT_REPEATABLE.isOf(attempt.tool())) {
      log.append(new Entry.Intent(attempt.call().id()));
    }
    long began = System.nanoTime();
    ToolResult result;
    boolean interrupted = false;
    ChangeTracker.Watch watch = () -> null;
    try {
      watch = watch(attempt);
      result = attempt.run();
    } catch (IOException | RuntimeException e) {
      result = ToolResult.error(DeputyException.describe(e));
    } catch (InterruptedException e) {
      interrupted = true;
      result =
          ToolResult.error("Interrupted before it finished. It may have done part of its work.");
    }
    Tally tally = tally(attempt, result, watch.end());
    if (interrupted) {
      return new Calls.Done(result, tally);
    }
    if (action.effect() instanceof Effect.Reads reads
        && BuiltInTool.Trait.SHOWS_FILE.isOf(attempt.tool())
        && !result.error()) {
      context.afterUsing(Disk.real(reads.path()));
    } else if (action.effect() instanceof Effect.Writes(Path file) && !result.error()) {
      context.afterUsing(Disk.real(file));
    }
    ToolResult shown = BuiltInTool.Trait.DELEGATES.isOf(attempt.tool()) ? result : bounded(result);
    return new Calls.Done(afterHooks(attempt, shown, began).and(attempt.hooks().context()), tally);
  }

  /** A draft has a diff of its own, and a command in the background has no end to scan at. */
  private ChangeTracker.Watch watch(Attempt<?> attempt) throws IOException {
    Action action = attempt.action();
    boolean command = action.script() != null && attempt.tool() instanceof BuiltInTool;
    if (command
        && (action.isReadOnly()
            || (attempt.context().restsOnSandbox() && action.meansToRead())
            || scope.limits().changesNothing())) {
      return List::of;
    }
    if (scope.workingFolder().worktree() != null
        || action.input().path("run_in_background").asBoolean(false)) {
      return () -> null;
    }
    return action.effect() instanceof Effect.Writes(Path file)
        ? changes.watchFile(scope.info().id(), Disk.real(file))
        : command
            ? changes.watchCommand(scope.info().id(), scope.folders(), attempt.context()::mayRead)
            : () -> null;
  }

  /** Where a command was not watched, its text is all that tells what it changed. */
  private Tally tally(Attempt<?> attempt, ToolResult result, @Nullable List<Path> watched) {
    Action action = attempt.action();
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
                                && !action.trees().contains(touch.real())
                            ? Stream.of(touch.real())
                            : Stream.empty())
                .distinct();
    if (command && watched != null) {
      // Ignored and outside files are not scanned, so those that the text names count too.
      changed =
          scope.limits().changesNothing()
              ? Stream.empty()
              : Stream.concat(watched.stream(), changed).distinct();
    }
    boolean unseen =
        action.effect() instanceof Effect.External external
            ? !external.readOnly()
            : (watched == null || (usesGit(action) && !scope.limits().changesNothing()))
                && action.needs().stream()
                    .anyMatch(
                        need ->
                            need instanceof RequiredAccess.Unknown
                                || (need instanceof RequiredAccess.Run run
                                    && !run.readOnly()
                                    && !run.editsFiles()
                                    && !run.command().hidden()));
    var own =
        new Tally(
            Usage.NONE,
            1,
            changed.map(path -> Disk.shown(attempt.context().cwd(), path)).sorted().toList(),
            command ? 1 : 0,
            command && result.error() ? 1 : 0,
            unseen ? 1 : 0,
            Map.of(),
            BuiltInTool.Trait.SHOWS_FILE.isOf(attempt.tool()) && !result.error() ? 1 : null);
    return attempt.context().subagentsWork().plus(own);
  }

  /** No scan sees what git changes in its own folder. */
  private static boolean usesGit(Action action) {
    return action.script() != null
        && !action.meansToRead()
        && action.script().commands().stream().anyMatch(command -> command.program().equals("git"));
  }

  /** No tool may flood the context, whoever wrote it. */
  private ToolResult bounded(ToolResult result) {
    String text = result.text();
    int limit = model.resultTokens();
    if (text.length() < limit || Text.tokens(text) <= limit) {
      return result;
    }
    String masked = mask.apply(text);
    return ToolResult.of(Text.endsInTokens(masked, Math.min(5000, limit * 3 / 4)), result.error())
        .and("[Cut. The whole result is in " + scope.sessionFolder().save(masked) + "]");
  }

  private ToolResult afterHooks(Attempt<?> attempt, ToolResult result, long began) {
    long millis = (System.nanoTime() - began) / 1_000_000;
    HookResult said;
    try {
      said =
          hooks.onCall(
              result.error() ? "PostToolUseFailure" : "PostToolUse",
              attempt.call(),
              attempt.action(),
              () ->
                  Json.object(
                      "duration_ms", millis,
                      "error", result.error() ? result.text() : null,
                      "tool_response",
                          result.error() ? null : ToolResponse.of(attempt.call(), result, millis)));
    } catch (InterruptedException workIsDone) {
      return result;
    }
    if (said.halt() != null) {
      control.halt(said.halt());
    }
    JsonNode output = said.output();
    ToolResult shown =
        output == null ? result : ToolResult.of(ToolResponse.textOf(output), result.error());
    return shown.and(requireNonNullElse(said.block(), "")).and(said.context());
  }
}
