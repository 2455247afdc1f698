package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.event.Outcome.Reason;
import dev.deputy.journal.Transcript;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.run.Interrupter.Stop;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The one loop that the main agent, named agents and forks all run. It resumes from any journaled
 * step.
 */
final class AgentLoop {
  private static final String LAST_TURN = "last turn";
  private static final String REPETITION = "repetition";

  private static final Duration TIME_TO_REPORT = Duration.ofSeconds(30);

  private final Agent agent;
  private final Lifecycle lifecycle;
  private final Conversation conversation;
  private final Dispatcher dispatcher;
  private final Review review;

  AgentLoop(Agent agent) {
    this.agent = agent;
    this.lifecycle = new Lifecycle(agent);
    this.conversation = new Conversation(agent);
    this.dispatcher = new Dispatcher(agent);
    this.review = new Review(agent);
  }

  Outcome run() {
    Stop ending;
    try {
      lifecycle.begin();
      while (true) {
        ending = step();
        if (ending != null && ending.reason() == Reason.COMPLETED) {
          Outcome outcome = lifecycle.complete(review.output());
          if (outcome != null) {
            return outcome;
          }
        } else if (ending != null) {
          break;
        }
      }
    } catch (InterruptedException e) {
      ending =
          requireNonNullElse(
              agent.interrupter.stopped(),
              new Stop(
                  Reason.BUDGET,
                  requireNonNullElse(limitReached(), new Stop(Reason.BUDGET, "time ran out"))
                      .cause()));
    } catch (ModelException e) {
      ending =
          new Stop(
              switch (e.kind()) {
                case TOO_LONG -> Reason.TOO_LONG;
                case STALLED -> Reason.NO_PROGRESS;
                case TRANSIENT, RATE_LIMITED, STALE_THINKING, FATAL -> Reason.API_ERROR;
              },
              DeputyException.describe(e));
    } catch (IOException | RuntimeException | Error e) {
      ending = new Stop(Reason.ERROR, DeputyException.describe(e));
    }
    return lifecycle.abandon(ending, dispatcher);
  }

  /** Does the next thing that is due. Gives the ending, or null to go on. */
  private @Nullable Stop step() throws ModelException, InterruptedException {
    Stop limit = limitReached();
    if (limit != null && agent.read(transcript -> transcript.run().repliedTo(LAST_TURN))) {
      return limit;
    }
    try {
      dispatcher.answerCalls();
      if (agent.interrupter.stopped() != null) {
        return agent.interrupter.stopped();
      }
      if (agent.read(Transcript::needsReply)) {
        limit = limitReached();
        if (limit != null) {
          return lastTurn(limit);
        }
        warnOfRepetition();
        agent.takeSlot();
        conversation.takeTurn(false);
        return null;
      }
      if (agent.read(
          transcript -> transcript.isOwed() && transcript.run().stop != Reply.Stop.CUT)) {
        agent.tree.emit(new Event.Waiting(agent.info));
        agent.await(Transcript::needsReply);
        return null;
      }
      return review.judgeEnding();
    } catch (InterruptedException e) {
      return agent.interrupter
          .stopped(); // null if a budget cut the step short: the next one says so
    }
  }

  private void warnOfRepetition() {
    if (agent.read(
        transcript ->
            transcript.run().repetition.needsWarning()
                && !transcript
                    .run()
                    .wasToldWithin(REPETITION, transcript.run().repetition.turns()))) {
      agent.note(
          REPETITION,
          "You keep repeating the same calls and getting the same results, which makes no progress. Try another way, or report what blocks you. If you are waiting for something, wait inside one command. If you go on like this, you will be stopped.");
    }
  }

  private @Nullable Stop limitReached() {
    Integer maxTurns = agent.spec.maxTurns();
    String budget = agent.account.exhausted();
    if (budget != null) {
      return new Stop(Reason.BUDGET, budget);
    }
    if (agent.read(transcript -> transcript.run().repetition.isStuck())) {
      return new Stop(
          Reason.NO_PROGRESS,
          "it made no progress, and kept repeating the same calls with the same results");
    }
    return maxTurns != null && agent.read(transcript -> transcript.run().turns) >= maxTurns
        ? new Stop(Reason.MAX_TURNS, "it reached its limit of " + Text.count(maxTurns, "turn"))
        : null;
  }

  /**
   * One more reply, so that the work so far is reported. The main agent's turn limit allows none.
   */
  private Stop lastTurn(Stop limit) throws ModelException, InterruptedException {
    if (agent.read(transcript -> transcript.run().turns == 0)
        || (agent.info.isMain() && limit.reason() == Reason.MAX_TURNS)) {
      return limit;
    }
    agent.await(transcript -> !transcript.isOwed());
    agent.note(
        LAST_TURN,
        "You must stop now: "
            + limit.cause()
            + ". No further call will run. Report what you found and did, and what is left undone.");
    agent.takeSlot();
    Thread alarm =
        agent.account.nanosLeft() > 0 ? null : agent.interrupter.interruptAfter(TIME_TO_REPORT);
    try {
      conversation.takeTurn(true);
    } catch (InterruptedException outOfTime) {
      return requireNonNullElse(agent.interrupter.stopped(), limit);
    } finally {
      if (alarm != null) {
        alarm.interrupt();
      }
    }
    return limit;
  }
}
