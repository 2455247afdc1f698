package dev.deputy.loop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Text;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome.Reason;
import dev.deputy.journal.Transcript;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.ports.Events;
import dev.deputy.ports.Model;
import dev.deputy.ports.Slot;
import dev.deputy.ports.Spending;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The one loop that the main agent, named agents and forks all run. It resumes from any journaled
 * step.
 */
public record AgentLoop(
    AgentScope scope,
    AgentLog log,
    Events events,
    Model model,
    Spending spending,
    Conversation conversation,
    Dispatcher dispatcher,
    EndCheck endCheck) {
  private static final String LAST_TURN = "last turn";
  private static final String REPETITION = "repetition";
  private static final Duration TIME_TO_REPORT = Duration.ofSeconds(30);

  /** Works until the agent is done or must stop, and says which. */
  public Stop run(Cancellation cancellation, Slot slot) throws ModelException {
    while (true) {
      try {
        Stop ending = step(cancellation, slot);
        if (ending != null) {
          return ending;
        }
      } catch (InterruptedException e) {
        // If it is not stopped, a budget cut the step short, and the next step says so.
        if (cancellation.stopped() != null) {
          return requireNonNull(cancellation.stopped());
        }
      }
    }
  }

  /** Does the next thing that is due. Gives the ending, or null to go on. */
  private @Nullable Stop step(Cancellation cancellation, Slot slot)
      throws ModelException, InterruptedException {
    Stop limit = limitReached();
    if (limit != null && log.read(transcript -> transcript.run().repliedTo(LAST_TURN))) {
      return limit;
    }
    if (log.read(transcript -> !transcript.history.unanswered().isEmpty())) {
      try (var unused = model.keepCached()) {
        dispatcher.answerCalls(cancellation, slot);
      }
    }
    if (cancellation.stopped() != null) {
      return cancellation.stopped();
    }
    if (log.read(Transcript::needsReply)) {
      limit = limitReached();
      if (limit != null) {
        return lastTurn(limit, cancellation, slot);
      }
      warnOfRepetition();
      cancellation.run(
          () -> {
            slot.take();
            conversation.takeTurn();
          });
      return null;
    }
    if (log.read(transcript -> transcript.isOwed() && transcript.run().stop != Reply.Stop.CUT)) {
      events.emit(Event.Waiting::new);
      slot.release();
      try (var unused = model.keepCached()) {
        cancellation.run(() -> log.await(Transcript::needsReply));
      }
      return null;
    }
    return cancellation.call(endCheck::judge).orElse(null);
  }

  private void warnOfRepetition() {
    if (log.read(
        transcript ->
            transcript.run().repetition.needsWarning()
                && !transcript
                    .run()
                    .wasToldWithin(REPETITION, transcript.run().repetition.turns()))) {
      log.note(
          REPETITION,
          "You keep repeating the same calls and getting the same results, which makes no progress. Try another way, or report what blocks you. If you are waiting for something, wait inside one command. If you go on like this, you will be stopped.");
    }
  }

  private @Nullable Stop limitReached() {
    String budget = spending.exhausted();
    if (budget != null) {
      return new Stop(Reason.BUDGET, budget);
    }
    if (log.read(transcript -> transcript.run().repetition.isStuck())) {
      return new Stop(
          Reason.NO_PROGRESS,
          "it made no progress, and kept repeating the same calls with the same results");
    }
    Integer maxTurns = scope.maxTurns();
    return maxTurns != null && log.read(transcript -> transcript.run().turns) >= maxTurns
        ? new Stop(Reason.MAX_TURNS, "it reached its limit of " + Text.count(maxTurns, "turn"))
        : null;
  }

  /**
   * One more reply, so that the work so far is reported. The main agent's turn limit allows none.
   */
  private Stop lastTurn(Stop limit, Cancellation cancellation, Slot slot)
      throws ModelException, InterruptedException {
    if (log.read(transcript -> transcript.run().turns == 0)
        || (scope.info().isMain() && limit.reason() == Reason.MAX_TURNS)) {
      return limit;
    }
    slot.release();
    cancellation.run(() -> log.await(transcript -> !transcript.isOwed()));
    log.note(
        LAST_TURN,
        "You must stop now: "
            + limit.cause()
            + ". No further call will run. Report what you found and did, and what is left undone.");
    cancellation.run(slot::take);
    Future<?> alarm = spending.nanosLeft() > 0 ? null : cancellation.interruptAfter(TIME_TO_REPORT);
    try {
      cancellation.run(conversation.ignoringBudget()::takeTurn);
      return limit;
    } catch (InterruptedException outOfTime) {
      return requireNonNullElse(cancellation.stopped(), limit);
    } finally {
      if (alarm != null) {
        alarm.cancel(true);
      }
    }
  }
}
