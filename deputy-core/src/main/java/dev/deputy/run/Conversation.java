package dev.deputy.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.model.Block;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import dev.deputy.model.Usage;
import dev.deputy.provider.ModelRef;
import dev.deputy.provider.ProviderClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An agent's requests to its model, and the compaction that keeps them within the window. */
final class Conversation {
  private static final String SUMMARISE =
      """
      Your history is about to be replaced by a summary, so write that now, and call no tool. Your instructions and task are kept separately. \
      Include what the user has asked for and decided, what you have found (with exact paths, names and numbers), what you have changed, \
      what failed, the ids of agents and tasks that still matter, and your next steps.""";

  private static final int MAX_SHRINKS = 5;

  /** The name inside one such as {@code functions.Read<|channel|>commentary}. */
  private static final Pattern TOOL_NAME =
      Pattern.compile("(?:functions\\.|default_api[.:])?([\\w-]{1,128})");

  private static final String FUTILE_COMPACTION = "futile compaction";

  private final Agent agent;
  private int thinkingDrops;

  Conversation(Agent agent) {
    this.agent = agent;
  }

  /** Reads the mail, gets one reply and records it. The last turn may run past a budget. */
  void takeTurn(boolean last) throws ModelException, InterruptedException {
    agent.briefing.refresh();
    if (agent.read(Transcript::hasUndelivered)) {
      agent.record(new Entry.MailDelivered());
    }
    if (isNearlyFull()) {
      requireGainFromCompaction();
      compact(false, "", true, last);
    }
    agent.tree.emit(new Event.Thinking(agent.info));
    Reply reply = tidy(replyDespiteRefusals(last));
    agent.record(new Entry.Replied(reply));
    agent.changedAt = System.nanoTime();
    agent.tree.emit(new Event.Replied(agent.info, setup().model().id(), reply));
  }

  private Reply replyDespiteRefusals(boolean last) throws ModelException, InterruptedException {
    for (int compactions = 0; ; compactions++) {
      List<Message> messages = agent.read(transcript -> transcript.history.messages());
      try {
        return replyTo(messages, last);
      } catch (ModelException refusal) {
        boolean tooLong = refusal.kind() == ModelException.Kind.TOO_LONG;
        boolean mayCompact = hasHistory() && compactions == 0;
        Reply reply = tooLong && mayCompact ? null : replyToRepaired(messages, refusal, last);
        if (reply != null) {
          return reply;
        }
        // A summary also gets rid of whatever else the service has now refused twice.
        boolean mayHelp =
            tooLong || (refusal.isRefusedRequest() && !agent.read(Transcript::refused).isEmpty());
        if (!mayHelp || !mayCompact || !compact(false, "", false, last)) {
          throw refusal;
        }
      }
    }
  }

  /** Null if the service takes no repair either. */
  private @Nullable Reply replyToRepaired(
      List<Message> messages, ModelException refusal, boolean last)
      throws ModelException, InterruptedException {
    var repairs = new HistoryRepairs(messages, refusal);
    List<HistoryRepairs.Repair> candidates =
        refusal.kind() == ModelException.Kind.TOO_LONG
            ? repairs.afterOverflow(
                Math.min(window(), request(messages).tokens()), agent::saveOutput)
            : refusal.isRefusedRequest()
                ? repairs.afterRefusal(agent.read(Transcript::refused))
                : List.of();
    for (HistoryRepairs.Repair repair : candidates) {
      try {
        int drops = thinkingDrops;
        Reply reply = replyTo(repair.messages(), last);
        agent.record(new Entry.Repaired(repairs.rewrites(repair)));
        if (thinkingDrops > drops) {
          agent.record(new Entry.ThinkingDropped());
        }
        agent.notice(DeputyException.describe(refusal) + "; " + repair.what() + ".");
        return reply;
      } catch (ModelException e) {
        if (!e.isRefusedRequest() && e.kind() != ModelException.Kind.TOO_LONG) {
          throw e;
        }
      }
    }
    return null;
  }

  private Reply replyTo(List<Message> messages, boolean last)
      throws ModelException, InterruptedException {
    try {
      return agent.interrupter.run(() -> complete(request(messages), last));
    } catch (ModelException e) {
      if (e.kind() != ModelException.Kind.STALE_THINKING) {
        throw e;
      }
      agent.record(new Entry.ThinkingDropped());
      thinkingDrops++;
      return agent.interrupter.run(
          () -> complete(request(messages.stream().map(Message::withoutOpaque).toList()), last));
    }
  }

  private Reply complete(ModelRequest request, boolean last)
      throws ModelException, InterruptedException {
    Iterator<String> fallbacks = agent.workspace.options.fallbackModels.iterator();
    ModelRef model = setup().model();
    while (true) {
      try {
        return send(
            agent,
            model,
            request,
            last,
            text -> agent.tree.emit(new Event.Streamed(agent.info, text)));
      } catch (ModelException e) {
        if (e.kind() != ModelException.Kind.TRANSIENT
            || !fallbacks.hasNext()
            || !setup().model().provider().equals(root(agent).spec.model().provider())) {
          throw e;
        }
        model = agent.workspace.modelNames.resolve(fallbacks.next(), model);
        agent.notice(e.getMessage() + ". Trying " + model + ".");
      }
    }
  }

  private static Agent root(Agent agent) {
    return agent.parent == null ? agent : root(agent.parent);
  }

  /**
   * Every request of the tree goes through here, so every one is checked against the budget and
   * charged.
   */
  private static Reply send(
      Agent agent,
      ModelRef model,
      ModelRequest request,
      boolean pastBudget,
      Consumer<String> onText)
      throws ModelException, InterruptedException {
    ProviderClient client = agent.workspace.providers.client(model);
    agent.account.requirePrice(model, client);
    Reply reply =
        client.complete(
            new ModelRequest(
                request.agent(),
                model.id(),
                request.system(),
                request.tools(),
                request.messages(),
                request.effort()),
            new ProviderClient.Caller() {
              @Override
              public boolean stillWants() {
                return pastBudget || agent.account.exhausted() == null;
              }

              @Override
              public void streamed(String text) {
                onText.accept(text);
              }

              @Override
              public void wasted(Usage usage) {
                agent.account.charge(usage);
                agent.record(new Entry.Spent(usage));
              }

              @Override
              public void retrying(int attempt, int limit, Duration delay, ModelException cause) {
                agent.tree.emit(
                    new Event.Retrying(
                        agent.info,
                        attempt,
                        limit,
                        delay,
                        cause.status(),
                        agent.workspace.withoutKeys(DeputyException.describe(cause))));
              }
            });
    agent.account.charge(reply.usage());
    if (reply.stop() == Reply.Stop.REFUSED) {
      agent.record(new Entry.Spent(reply.usage()));
      throw new ModelException(
          ModelException.Kind.FATAL,
          ("the model declined to answer. " + Text.line(reply.text(), 300)).strip(),
          400,
          null);
    }
    return reply;
  }

  /** A question outside the history, for hooks and auto mode. The agent pays. */
  static String ask(
      Agent agent, String purpose, @Nullable String model, String system, String question)
      throws ModelException, InterruptedException {
    ModelRef chosen =
        model == null
            ? agent.spec.model()
            : agent.workspace.modelNames.resolve(model, agent.spec.model());
    return ask(
            agent,
            chosen,
            new ModelRequest(
                purpose, chosen.id(), system, List.of(), List.of(Message.user(question)), null))
        .text();
  }

  /** A question for a tool that the provider runs. */
  static Reply ask(Agent agent, String question, ToolSpec tool)
      throws ModelException, InterruptedException {
    return ask(
        agent,
        agent.spec.model(),
        new ModelRequest(
            tool.name(),
            agent.spec.model().id(),
            "",
            List.of(tool),
            List.of(Message.user(question)),
            Effort.LOW));
  }

  private static Reply ask(Agent agent, ModelRef model, ModelRequest request)
      throws ModelException, InterruptedException {
    Reply reply = send(agent, model, request, false, _ -> {});
    agent.record(new Entry.Spent(reply.usage()));
    return reply;
  }

  /**
   * Drops empty words, and gives each call an id of its own and a name that every API takes back.
   */
  private static Reply tidy(Reply reply) {
    Set<String> ids = new HashSet<>(Set.of(""));
    List<Block> blocks = new ArrayList<>();
    for (Block block : reply.blocks()) {
      if (block instanceof Block.Call call) {
        Matcher name = TOOL_NAME.matcher(call.name());
        blocks.add(
            new Block.Call(
                ids.add(call.id()) ? call.id() : "call_" + Disk.randomId(),
                name.find() ? name.group(1) : "unnamed",
                call.input()));
      } else if (!(block instanceof Block.Words words && words.text().isBlank())) {
        blocks.add(block);
      }
    }
    return new Reply(blocks, reply.stop(), reply.usage());
  }

  private Entry.Setup setup() {
    return agent.read(transcript -> requireNonNull(transcript.setup()));
  }

  private ModelRequest requestWith(List<Block> extra) {
    List<Message> messages =
        new ArrayList<>(agent.read(transcript -> transcript.history.messages()));
    if (!extra.isEmpty()) {
      List<Block> last =
          messages.getLast().role() == Message.Role.USER
              ? messages.removeLast().blocks()
              : List.of();
      messages.add(
          new Message(Message.Role.USER, Stream.concat(last.stream(), extra.stream()).toList()));
    }
    return request(messages);
  }

  private ModelRequest request(List<Message> messages) {
    Entry.Setup setup = setup();
    return new ModelRequest(
        agent.info.isMain() ? AgentInfo.MAIN : agent.info.name(),
        setup.model().id(),
        setup.system(),
        setup.tools(),
        messages,
        setup.effort());
  }

  int window() {
    ModelRef model = agent.spec.model();
    int window = agent.workspace.providers.client(model).contextWindow(model.id());
    return Math.min(
        window,
        agent.workspace.host.number(
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
            requireNonNullElse(agent.spec.agent().autoCompactWindow(), window),
            1));
  }

  private boolean hasHistory() {
    return agent.read(transcript -> transcript.history.messages().size() > 1);
  }

  /** The most that one result or report may take: the calls of a turn share part of the window. */
  int resultTokens() {
    int calls = agent.read(transcript -> transcript.history.openCalls().size());
    return Math.clamp(window() / 2L / Math.max(2, calls), 200, 30_000);
  }

  /** Leaves room for one more reply, or for the summary. */
  private long threshold() {
    long window = window();
    return Math.min(
        window - Math.min(window / 5, 80_000),
        window * agent.workspace.host.number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", 100, 1) / 100);
  }

  /**
   * Warns once if the last summary left the window as full as it was, and stops the run the next
   * time.
   */
  private void requireGainFromCompaction() throws ModelException {
    if (agent.read(transcript -> transcript.run().promptAfterCompaction) <= threshold()) {
      return;
    }
    if (agent.read(transcript -> transcript.run().wasToldWithin(FUTILE_COMPACTION, 1))) {
      throw new ModelException(
          ModelException.Kind.STALLED,
          "compaction no longer frees any of its window of "
              + Text.count(window(), "token")
              + ". Give it a larger window, or fewer tools and instructions");
    }
    agent.note(
        FUTILE_COMPACTION,
        "Your window was still full after the last summary. Finish now with what you have, or you will be stopped.");
    agent.record(new Entry.MailDelivered());
  }

  private boolean isNearlyFull() {
    Host host = agent.workspace.host;
    long threshold = threshold();
    return agent.read(transcript -> transcript.history.tokens()) > threshold
        && agent.read(Transcript::keptTokens) < threshold * 9 / 10
        && hasHistory()
        && !host.isOn("DISABLE_AUTO_COMPACT");
  }

  /**
   * Replaces the history with a summary. False if a hook forbids it.
   *
   * @param fits whether the history may still fit the window, and so can be sent as it is cached
   */
  boolean compact(boolean manual, String focus, boolean fits, boolean pastBudget)
      throws ModelException, InterruptedException {
    String trigger = manual ? "manual" : "auto";
    if (!hasHistory()
        || agent
                .interrupter
                .run(
                    () ->
                        agent.hooks.fire(
                            "PreCompact",
                            trigger,
                            () -> Json.object("trigger", trigger, "custom_instructions", focus)))
                .block()
            != null) {
      return false;
    }
    long before = agent.read(transcript -> transcript.history.tokens());
    String instruction = SUMMARISE + (focus.isBlank() ? "" : "\nGive most weight to: " + focus);
    String summary = "";
    long room = Math.min(window(), requestWith(List.of()).tokens()) * 2L / 3;
    for (int attempt = fits && before < window() ? 0 : 1; summary.isBlank(); attempt++) {
      ModelRequest request =
          attempt == 0
              ? requestWith(List.of(new Block.Words(instruction)))
              : digest(instruction, room >> (attempt - 1));
      try {
        Reply reply =
            agent.interrupter.run(() -> send(agent, setup().model(), request, pastBudget, _ -> {}));
        agent.record(new Entry.Spent(reply.usage()));
        summary =
            reply.blocks().stream().anyMatch(Block.Call.class::isInstance)
                ? ""
                : reply.text()
                    + (reply.stop() == Reply.Stop.CUT
                        ? "\n[The summary was cut off here. Check again what it does not cover.]"
                        : "");
        if (summary.isBlank() && attempt > 1) {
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
    agent.record(new Entry.Compacted(summary, window() / 3));
    agent.tree.emit(new Event.Compacted(agent.info, manual, before));
    return true;
  }

  /**
   * The history as one text of about this many tokens. The longest parts lose their middles first.
   */
  private ModelRequest digest(String instruction, long tokens) {
    ModelRequest whole = requestWith(List.of());
    List<String> parts = new ArrayList<>();
    for (Message message : whole.messages()) {
      for (Block block : message.blocks()) {
        switch (block) {
          case Block.Words words ->
              parts.add((message.role() == Message.Role.USER ? "Told: " : "You: ") + words.text());
          case Block.Call call ->
              parts.add("You called " + call.name() + " " + Json.write(call.input()));
          case Block.Result result ->
              parts.add(
                  (result.error() ? "It failed: " : "It gave: ") + Block.textOf(result.content()));
          case Block.Image _, Block.Opaque _ -> {}
        }
      }
    }
    String text = String.join("\n\n", parts);
    for (int each = 1 << 17; Text.tokens(text) > tokens; each /= 2) {
      int limit = each;
      text =
          each < 200
              ? Text.ends(text, text.length() / 2)
              : parts.stream().map(part -> Text.ends(part, limit)).collect(joining("\n\n"));
      if (text.length() < 400) {
        break;
      }
    }
    return new ModelRequest(
        whole.agent(),
        whole.model(),
        "You summarise your own work so far.",
        List.of(),
        List.of(Message.user("<history>\n" + text + "\n</history>\n\n" + instruction)),
        null);
  }
}
