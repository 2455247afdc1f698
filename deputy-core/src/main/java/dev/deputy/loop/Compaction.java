package dev.deputy.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.Events;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.Model;
import dev.deputy.settings.Variables;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps an agent's history within its window, by replacing it with a summary. */
public record Compaction(
    AgentInfo agent, AgentLog log, Model model, Hooks hooks, Events events, Variables variables) {
  /** What calls for a summary. */
  public enum Trigger {
    USER,
    NEARLY_FULL,
    /** The service refused the history, so it cannot be sent as it is. */
    REFUSED
  }

  private static final String SUMMARISE =
      """
      Your history is about to be replaced by a summary, so write that now, and call no tool. Your instructions and task are kept separately. \
      Include what the user has asked for and decided, what you have found (with exact paths, names and numbers), what you have changed, \
      what failed, the ids of agents and tasks that still matter, and your next steps.""";

  private static final String FUTILE = "futile compaction";
  private static final int MAX_SHRINKS = 5;

  /**
   * So many reads of a cached history cost as much as writing it did. A large reading that ends
   * sooner is never summarised for cost.
   */
  private static final int LONG_TURNS = 25;

  Compaction using(Model other) {
    return new Compaction(agent, log, other, hooks, events, variables);
  }

  boolean hasHistory() {
    return log.read(transcript -> transcript.history.messages().size() > 1);
  }

  /**
   * Warns once if the last summary left the window as full as it was, and stops the run the next
   * time.
   */
  void ifNearlyFull() throws ModelException, InterruptedException {
    // This leaves room for one more reply, or for the summary.
    long window = model.window();
    long threshold =
        Math.min(
            window - Math.min(window / 5, 80_000), window * variables.autoCompactPercent() / 100);
    boolean costly =
        model.mayCompactEarly()
            && log.read(
                transcript ->
                    transcript.history.longTurns() >= LONG_TURNS
                        && transcript.keptTokens() * 2 < transcript.history.tokens());
    if (log.read(
            transcript ->
                (transcript.history.tokens() <= threshold && !costly)
                    || transcript.keptTokens() >= threshold * 9 / 10)
        || !hasHistory()
        || variables.autoCompactIsOff()) {
      return;
    }
    if (log.read(transcript -> transcript.run().promptAfterCompaction) > threshold) {
      if (log.read(transcript -> transcript.run().wasToldWithin(FUTILE, 1))) {
        throw new ModelException(
            ModelException.Kind.STALLED,
            "compaction no longer frees any of its window of "
                + Text.count(window, "token")
                + ". Give it a larger window, or fewer tools and instructions");
      }
      log.note(
          FUTILE,
          "Your window was still full after the last summary. Finish now with what you have, or you will be stopped.");
      log.append(new Entry.MailDelivered());
    }
    compact(Trigger.NEARLY_FULL, "");
  }

  /** False if there is no history, or a hook forbids it. */
  public boolean compact(Trigger trigger, String focus)
      throws ModelException, InterruptedException {
    String kind = trigger == Trigger.USER ? "manual" : "auto";
    if (!hasHistory()
        || hooks
                .fire(
                    "PreCompact",
                    kind,
                    () -> Json.object("trigger", kind, "custom_instructions", focus))
                .block()
            != null) {
      return false;
    }
    long before = log.read(transcript -> transcript.history.tokens());
    String summary =
        summarise(
            SUMMARISE + (focus.isBlank() ? "" : "\nGive most weight to: " + focus),
            trigger != Trigger.REFUSED && before < model.window());
    log.append(new Entry.Compacted(summary, model.window() / 3));
    events.emit(header -> new Event.Compacted(header, trigger == Trigger.USER, before));
    hooks.fire("PostCompact", kind, () -> Json.object("trigger", kind, "compact_summary", summary));
    if (agent.isMain()) {
      hooks.startSession("compact");
    }
    if (trigger != Trigger.USER && log.read(Transcript::hasUndelivered)) {
      log.append(new Entry.MailDelivered());
    }
    return true;
  }

  /**
   * A history that still fits is sent as it is cached. Otherwise ever shorter digests of it are.
   */
  private String summarise(String instruction, boolean fits)
      throws ModelException, InterruptedException {
    Entry.Setup setup = requireNonNull(log.<Entry.@Nullable Setup>read(Transcript::setup));
    List<Message> history = log.read(transcript -> transcript.history.messages());
    long room = Math.min(model.window(), setup.request(agent, history).tokens()) * 2L / 3;
    for (int attempt = fits ? 0 : 1; ; attempt++) {
      ModelRequest request =
          attempt == 0
              ? setup.request(agent, ending(history, instruction))
              : new ModelRequest(
                  setup.request(agent, history).agent(),
                  setup.model().id(),
                  "You summarise your own work so far.",
                  List.of(),
                  List.of(
                      Message.user(
                          "<history>\n"
                              + digest(history, room >> (attempt - 1))
                              + "\n</history>\n\n"
                              + instruction)),
                  null);
      try {
        Reply reply = model.ask(Event.Purpose.SUMMARY, setup.model(), request);
        if (!reply.text().isBlank()
            && reply.blocks().stream().noneMatch(Block.Call.class::isInstance)) {
          return reply.text()
              + (reply.stop() == Reply.Stop.CUT
                  ? "\n[The summary was cut off here. Check again what it does not cover.]"
                  : "");
        }
        if (attempt > 1) {
          throw new ModelException(
              ModelException.Kind.FATAL,
              "the history must be shortened, but the model wrote no summary");
        }
      } catch (ModelException e) {
        boolean digestMayPass =
            e.kind() == ModelException.Kind.TOO_LONG
                || (attempt == 0
                    && (e.isRefusedRequest() || e.kind() == ModelException.Kind.STALE_THINKING));
        if (!digestMayPass || attempt >= MAX_SHRINKS) {
          throw e;
        }
      }
    }
  }

  private static List<Message> ending(List<Message> history, String words) {
    List<Message> messages = new ArrayList<>(history);
    List<Block> last =
        new ArrayList<>(
            messages.getLast().role() == Message.Role.USER
                ? messages.removeLast().blocks()
                : List.of());
    last.add(new Block.Words(words));
    messages.add(new Message(Message.Role.USER, last));
    return messages;
  }

  /**
   * The history as one text of about this many tokens. The longest parts lose their middles first.
   */
  private static String digest(List<Message> history, long tokens) {
    List<String> parts = new ArrayList<>();
    for (Message message : history) {
      for (Block block : message.blocks()) {
        if (block instanceof Block.Words words) {
          parts.add((message.role() == Message.Role.USER ? "Told: " : "You: ") + words.text());
        } else if (block instanceof Block.Call call) {
          parts.add("You called " + call.name() + " " + Json.write(call.input()));
        } else if (block instanceof Block.Result result) {
          parts.add(
              (result.error() ? "It failed: " : "It gave: ") + Block.textOf(result.content()));
        }
      }
    }
    String text = String.join("\n\n", parts);
    for (int each = 1 << 17; Text.tokens(text) > tokens && text.length() >= 400; each /= 2) {
      int limit = each;
      text =
          each < 200
              ? Text.ends(text, text.length() / 2)
              : parts.stream().map(part -> Text.ends(part, limit)).collect(joining("\n\n"));
    }
    return text;
  }
}
