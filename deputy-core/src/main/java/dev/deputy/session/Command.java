package dev.deputy.session;

import dev.deputy.event.Decision;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.ports.SpawnRequest;
import dev.deputy.ports.Subagents;
import dev.deputy.resolve.RunSpec;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * All that can change a session. The owner thread takes these from one queue.
 *
 * @param <R> what its sender gets back
 */
sealed interface Command<R> {
  /** From outside: a closed session refuses these. */
  sealed interface Request<R> extends Command<R> {}

  /** Starts the main journal, at the session's first real use. */
  record Open() implements Request<Boolean> {}

  /**
   * The user's words for the main agent, which its hooks have passed. Empty ones continue
   * unfinished work.
   *
   * @param errand what brought them; if that has been stopped, they are refused
   */
  record Prompt(String text, String hookContext, List<String> mentioned, Cancellation errand)
      implements Request<CompletableFuture<Outcome>> {}

  /** The user's words that go elsewhere: to a fork, a subagent or a delegate. */
  record UserWords(String text, boolean reportsWakeMain) implements Request<Boolean> {}

  /** Stops the main agent and the children that it waits for; with {@code all}, every agent. */
  record Interrupt(boolean all) implements Request<Boolean> {}

  record Answer(String id, Decision decision) implements Request<Boolean> {}

  /** Keeps the idle main agent from running until {@link ReleaseMain}. */
  record HoldMain() implements Request<Boolean> {}

  /** Takes back the prompts that a stopped main agent has not read. */
  record Withdraw() implements Request<List<String>> {}

  /** Runs the idle main agent, if it has something to read. */
  record Wake() implements Command<Boolean> {}

  record SetModel(RunSpec spec) implements Request<Boolean> {}

  record Revoke(String rule) implements Command<Boolean> {}

  record AddFolder(Path folder) implements Request<Boolean> {}

  /**
   * Work for a caller that may block, such as a prompt's hooks. Stopping cancels it, and closing
   * waits for it.
   */
  record BeginErrand(Cancellation errand) implements Request<Boolean> {}

  /** Gives when nothing runs any more. With {@link Stop#SUSPENDED}, the work can go on later. */
  record Close(Stop why) implements Command<CompletableFuture<Void>> {}

  /** Ends a suspension's grace for calls that still run. */
  record CutOff() implements Command<Boolean> {}

  /** With null, the mode before plan mode. */
  record SetMode(@Nullable PermissionMode mode) implements Command<Boolean> {}

  record AddRules(List<String> allow, List<String> deny) implements Command<Boolean> {}

  /**
   * Runs a child whose journal holds its task.
   *
   * @param record what its parent's journal gets first, if anything
   * @param origin the work that starts it, whose stop it shares
   */
  record Launch(
      Agent child,
      SpawnRequest.Reporting reporting,
      @Nullable Entry record,
      @Nullable Cancellation origin)
      implements Command<Subagents.Child> {}

  /**
   * Gives the descendant's run, if it has one. The mail is delivered unless that run is stopping.
   */
  record Steer(Agent sender, String to, Entry.Mail mail, Subagents.Sender from)
      implements Command<Optional<Steered>> {}

  /** A message's way to a running agent. */
  record Steered(String id, Run run, boolean delivered) {}

  /** Runs a finished child again. False if it is running after all. */
  record Resume(
      Agent parent,
      String id,
      Entry.Mail mail,
      String callId,
      Subagents.Sender sender,
      @Nullable Cancellation origin)
      implements Command<Boolean> {}

  /** Takes up a child that an earlier process left. Empty if there is nothing to do. */
  record Recover(Agent parent, String id, @Nullable Cancellation origin)
      implements Command<Optional<Subagents.Child>> {}

  /** Stops an agent and all below it. Gives its run, if it has one. */
  record StopAgent(Agent agent, Stop why) implements Command<Optional<Run>> {}

  /** A run ends early. Gives the runs below it that it must wait for. */
  record Abandon(Agent agent, Stop why) implements Command<List<Run>> {}

  /**
   * Ends a run, unless it completed and has mail to read first.
   *
   * @param report for its parent, if it runs in the background
   */
  record End(Agent agent, Outcome outcome, Entry.@Nullable Mail report)
      implements Command<Boolean> {}

  record ReleaseMain() implements Command<Boolean> {}

  record EndErrand(Cancellation errand) implements Command<Boolean> {}
}
