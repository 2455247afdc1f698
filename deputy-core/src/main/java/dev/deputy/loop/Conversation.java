package dev.deputy.loop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.event.Event;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Context;
import dev.deputy.ports.Events;
import dev.deputy.ports.Model;
import dev.deputy.ports.SkillEffects;
import dev.deputy.provider.ModelRef;
import java.util.List;
import java.util.function.Function;

/**
 * Gets an agent its next turn, whatever the service refuses on the way.
 *
 * @param fallbacks the models to try when the usual one stays overloaded, given that one
 */
public record Conversation(
    AgentScope scope,
    AgentLog log,
    Model model,
    Context context,
    Compaction compaction,
    Events events,
    Function<ModelRef, List<ModelRef>> fallbacks) {
  /** For the last turn, which may run past a budget. */
  Conversation ignoringBudget() {
    Model unbounded = model.ignoringBudget();
    return new Conversation(
        scope, log, unbounded, context, compaction.using(unbounded), events, fallbacks);
  }

  /** Delivers the mail, and journals one reply. */
  void takeTurn() throws ModelException, InterruptedException {
    context.beforeRequest();
    if (log.read(Transcript::hasUndelivered)) {
      log.append(new Entry.MailDelivered());
    }
    compaction.ifNearlyFull();
    for (boolean mayCompact = compaction.hasHistory(); ; mayCompact = false) {
      List<Message> messages = log.read(transcript -> transcript.history.messages());
      try {
        ask(messages);
        break;
      } catch (ModelException refusal) {
        boolean tooLong = refusal.kind() == ModelException.Kind.TOO_LONG;
        if (!(tooLong && mayCompact) && askRepaired(messages, refusal)) {
          break;
        }
        // A summary also gets rid of whatever else the service has now refused twice.
        boolean mayHelp =
            tooLong || (refusal.isRefusedRequest() && !log.read(Transcript::refused).isEmpty());
        if (!mayHelp || !mayCompact || !compaction.compact(Compaction.Trigger.REFUSED, "")) {
          throw refusal;
        }
      }
    }
    scope.mayHaveChangedDisk();
  }

  /** False if the service takes no repair either. */
  private boolean askRepaired(List<Message> messages, ModelException refusal)
      throws ModelException, InterruptedException {
    var repairs = new HistoryRepairs(messages, refusal);
    List<HistoryRepairs.Repair> candidates =
        refusal.kind() == ModelException.Kind.TOO_LONG
            ? repairs.afterOverflow(
                Math.min(model.window(), setup().request(scope.info(), messages).tokens()),
                scope.sessionFolder()::save)
            : refusal.isRefusedRequest()
                ? repairs.afterRefusal(log.read(Transcript::refused))
                : List.of();
    for (HistoryRepairs.Repair repair : candidates) {
      try {
        log.append(new Entry.Repaired(repairs.rewrites(ask(repair.messages()))));
        events.notice(DeputyException.describe(refusal) + "; " + repair.what() + ".");
        return true;
      } catch (ModelException e) {
        if (!e.isRefusedRequest() && e.kind() != ModelException.Kind.TOO_LONG) {
          throw e;
        }
      }
    }
    return false;
  }

  /** Gives the messages as the service took them. */
  private List<Message> ask(List<Message> messages) throws ModelException, InterruptedException {
    try {
      askWithFallbacks(messages);
      return messages;
    } catch (ModelException e) {
      if (e.kind() != ModelException.Kind.STALE_THINKING) {
        throw e;
      }
      log.append(new Entry.ThinkingDropped());
      List<Message> unsigned = messages.stream().map(Message::withoutOpaque).toList();
      askWithFallbacks(unsigned);
      return unsigned;
    }
  }

  private void askWithFallbacks(List<Message> messages)
      throws ModelException, InterruptedException {
    Entry.Setup setup = setup();
    SkillEffects skills = scope.skillEffects();
    ModelRef next = requireNonNullElse(skills.model, setup.model());
    Effort effort = skills.effort != null ? skills.effort : setup.effort();
    ModelRequest request =
        new Entry.Setup(next, effort, setup.system(), setup.tools())
            .request(scope.info(), messages);
    for (int tried = 0; ; tried++) {
      try {
        model.ask(Event.Purpose.TURN, next, request);
        return;
      } catch (ModelException e) {
        List<ModelRef> others =
            e.kind() == ModelException.Kind.TRANSIENT ? fallbacks.apply(setup.model()) : List.of();
        if (tried >= others.size()) {
          throw e;
        }
        next = others.get(tried);
        events.notice(e.getMessage() + ". Trying " + next + ".");
      }
    }
  }

  private Entry.Setup setup() {
    return log.read(transcript -> requireNonNull(transcript.setup()));
  }
}
