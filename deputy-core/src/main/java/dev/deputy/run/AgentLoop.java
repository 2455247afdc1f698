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
              e.kind() == ModelException.Kind.TOO_LONG ? Reason.TOO_LONG : Reason.API_ERROR,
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

  private @Nullable Stop limitReached() {
    Integer maxTurns = agent.spec.maxTurns();
    String budget = agent.account.exhausted();
    if (budget != null) {
      return new Stop(Reason.BUDGET, budget);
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
