package dev.deputy.session;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Approver;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.model.Block;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Events;
import dev.deputy.ports.User;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A session's open questions. Each is an event that a command answers, and is in the main journal
 * meanwhile.
 */
final class Questions {

  private final @Nullable Approver approver;
  private final boolean answersLater;
  private final AgentLog mainLog;
  private final EventStream stream;
  private final SessionThreads threads;
  private final Map<String, CompletableFuture<Decision>> waiting = new HashMap<>();

  /** The questions of an earlier process and their answers, until their agents ask again. */
  private final Map<String, Entry.Asked> inherited;

  Questions(
      @Nullable Approver approver,
      boolean answersLater,
      AgentLog mainLog,
      EventStream stream,
      SessionThreads threads) {
    this.approver = approver;
    this.answersLater = answersLater;
    this.mainLog = mainLog;
    this.stream = stream;
    this.threads = threads;
    this.inherited = new HashMap<>(mainLog.read(Transcript::questions));
  }

  User userOf(AgentInfo agent, Events events) {
    return new User() {
      @Override
      public boolean isPresent() {
        return approver != null || answersLater;
      }

      @Override
      public boolean hasAnswered(Block.Call call) {
        return earlyAnswer(agent.id() + "/" + call.id(), call) != null;
      }

      @Override
      public Decision ask(Question question) throws InterruptedException {
        return Questions.this.ask(
            new Entry.Asked(
                agent.id() + "/" + question.call().id(),
                agent,
                question.call(),
                question.reason(),
                question.suggestedRules(),
                question.cwd(),
                null),
            events);
      }
    };
  }

  static Event.Approval approval(Event.Header header, Entry.Asked asked) {
    return new Event.Approval(
        header, asked.id(), asked.call(), asked.reason(), asked.suggestedRules(), asked.cwd());
  }

  private Decision ask(Entry.Asked asked, Events events) throws InterruptedException {
    CompletableFuture<Decision> answer = open(asked);
    Event.Approval event = null;
    Thread asking = null;
    try {
      mainLog.append(asked);
      Event.Approval question = approval(events.emit(header -> approval(header, asked)), asked);
      event = question;
      if (approver != null && !answer.isDone()) {
        asking = threads.start("approver", () -> consult(approver, question, answer));
      }
      return answer.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    } finally {
      close(asked.id());
      boolean cancelled = answer.cancel(false);
      Decision decision = cancelled ? null : answer.join();
      if (event != null) {
        events.emit(header -> new Event.Decided(header, asked.id(), decision));
      }
      if (asking != null) {
        asking.interrupt();
        if (cancelled) {
          asking.join();
        }
      }
      Cancellation run = Cancellation.current();
      if (run == null || !run.isSuspended()) {
        mainLog.append(new Entry.Decided(asked.id()));
      }
    }
  }

  /** The approver is asked once listeners have heard what led to the question. */
  private void consult(
      Approver approver, Event.Approval question, CompletableFuture<Decision> answer) {
    try {
      stream.awaitHeard();
      answer.complete(requireNonNull(approver.decide(question), "the approver gave no decision"));
    } catch (Throwable e) {
      answer.complete(
          Decision.deny(
              question.call().name()
                  + " needs approval, and asking failed: "
                  + DeputyException.describe(e)));
    }
  }

  private synchronized CompletableFuture<Decision> open(Entry.Asked asked) {
    var answer = new CompletableFuture<Decision>();
    Decision given = earlyAnswer(asked.id(), asked.call());
    inherited.remove(asked.id());
    if (given != null) {
      answer.complete(given);
    } else if (approver == null && !answersLater) {
      answer.complete(Decision.deny("It needs approval, and there is nobody to ask."));
    }
    waiting.put(asked.id(), answer);
    return answer;
  }

  private synchronized void close(String id) {
    waiting.remove(id);
  }

  private synchronized @Nullable Decision earlyAnswer(String id, Block.Call call) {
    Entry.Asked asked = inherited.get(id);
    return asked != null && asked.call().equals(call) ? asked.answer() : null;
  }

  /** False if no such question is open. */
  synchronized boolean answer(String id, Decision decision) {
    CompletableFuture<Decision> answer = waiting.get(id);
    if (answer != null) {
      return answer.complete(decision);
    }
    Entry.Asked asked = inherited.get(id);
    if (asked == null || asked.answer() != null) {
      return false;
    }
    mainLog.append(asked.answered(decision));
    inherited.put(id, asked.answered(decision));
    return true;
  }
}
