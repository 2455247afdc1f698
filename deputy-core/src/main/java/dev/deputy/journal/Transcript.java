package dev.deputy.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Text;
import dev.deputy.event.Checkpoint;
import dev.deputy.event.Outcome;
import dev.deputy.event.Tally;
import dev.deputy.journal.Entry.Mail;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.tool.PermissionMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An agent's state, as a fold over its journal. A live agent and one recovered after a crash get
 * theirs by the same steps. The caller holds a lock.
 */
public final class Transcript {

  public final History history = new History();
  public final Checkpoints checkpoints = new Checkpoints();
  private final Map<String, String> latestByName = new HashMap<>();
  private final List<Mail> undelivered = new ArrayList<>();
  private final List<Mail> unanswered = new ArrayList<>();
  private final Map<String, String> context = new LinkedHashMap<>();
  private final List<String> prompts = new ArrayList<>();
  private final Set<String> intents = new HashSet<>();
  private final Map<String, Entry.Spawned> owing = new LinkedHashMap<>();
  private final Map<String, Entry.Spawned> spawnedByCall = new HashMap<>();
  private static final int SIGN_OFF_LENGTH = 300;

  private final Map<String, Entry.Delegated> delegations = new LinkedHashMap<>();
  private final Map<String, Entry.Asked> questions = new LinkedHashMap<>();
  private Entry.@Nullable Start start;
  private Entry.@Nullable Setup setup;
  private @Nullable PermissionMode mode;
  private @Nullable Outcome lastOutcome;
  private final Map<String, String> commands = new LinkedHashMap<>();
  private Entry.RunLimits limits = Entry.RunLimits.NONE;
  private RunProgress run = new RunProgress();
  private Usage endedUsage = Usage.NONE;
  private long endedMillis;
  private long startedAt;
  private int runsEnded;
  private boolean awaitsReply;
  private List<Block> refused = List.of();

  public void apply(Entry entry, long at) {
    switch (entry) {
      case Entry.Start first -> {
        start = first;
        startedAt = at;
      }
      case Entry.Setup next -> setup = next;
      case Entry.Mode next -> mode = next.mode();
      case Entry.Inherited inherited -> {
        history.replace(inherited.messages());
        context.putAll(inherited.context());
      }
      case Mail mail -> receive(mail);
      case Entry.MailDelivered unused -> open(at);
      case Entry.Replied replied -> reply(replied.reply(), at);
      case Entry.Spent spent -> run.tally = run.tally.plus(Tally.of(spent.usage()));
      case Entry.Intent intent -> intents.add(intent.callId());
      case Entry.Spawned spawned -> {
        owing.put(spawned.child(), spawned);
        spawnedByCall.put(spawned.callId(), spawned);
        run.delegatedTo.add(spawned.name());
        latestByName.put(Text.key(spawned.name()), spawned.child());
      }
      case Entry.Answered answered -> answer(answered, at);
      case Entry.Compacted compacted -> compact(compacted.summary(), compacted.room());
      case Entry.RunLimits next -> limits = next;
      case Entry.CommandStarted command -> commands.put(command.id(), command.command());
      case Entry.CommandEnded command -> {
        commands.remove(command.id());
        run.tally =
            run.tally.plus(
                new Tally(Usage.NONE, 0, List.of(), 0, command.failed() ? 1 : 0, 0, Map.of()));
      }
      case Entry.ThinkingDropped unused -> history.dropThinking();
      case Entry.Repaired repaired -> repaired.rewrites().forEach(this::rewrite);
      case Entry.Delegated delegated -> delegations.put(delegated.child(), delegated);
      case Entry.DelegationEnded ended -> {
        delegations.remove(ended.child());
        endedUsage = endedUsage.plus(ended.usage());
        dropQuestionsOfEndedWork();
      }
      case Entry.Asked asked -> questions.put(asked.id(), asked);
      case Entry.Decided decided -> questions.remove(decided.id());
      case Entry.Checkpoint mark ->
          checkpoints.add(
              new Checkpoints.Saved(
                  new Checkpoint(mark.prompt(), mark.micros()),
                  history.messages(),
                  deliveredContext()));
      case Entry.Rewound rewound -> rewind(checkpoints.takeBackTo(rewound.micros()));
      case Entry.Withdrawn unused -> undelivered.removeIf(mail -> mail.kind() == Mail.Kind.PROMPT);
      case Entry.End end -> end(end.outcome());
    }
  }

  private void receive(Mail mail) {
    undelivered.add(mail);
    if (mail.kind() == Mail.Kind.PROMPT) {
      run.repetition.reset();
    }
    if (mail.kind() == Mail.Kind.CONTEXT) {
      context.put(mail.key(), mail.text());
    } else if (mail.kind() == Mail.Kind.REPORT) {
      owing.remove(mail.key());
      run.tally = run.tally.plus(requireNonNullElse(mail.tally(), Tally.NONE));
    } else if (mail.kind() == Mail.Kind.NOTE) {
      run.notes.merge(mail.key(), 1, Integer::sum);
      run.turnOfNote.put(mail.key(), run.turns);
    }
  }

  /** Context goes first, so that siblings' requests start alike. */
  private void open(long at) {
    if (undelivered.isEmpty()) {
      return;
    }
    undelivered.sort(Comparator.comparing(mail -> mail.kind() != Mail.Kind.CONTEXT));
    history.addUser(undelivered.stream().<Block>map(mail -> new Block.Words(mail.text())).toList());
    for (Mail mail : undelivered) {
      if (mail.kind() == Mail.Kind.PROMPT) {
        if (run.turns == 0 && run.began == 0 && start().info().isMain()) {
          prompts.clear();
        }
        prompts.add(mail.text());
      } else if (mail.kind() != Mail.Kind.CONTEXT) {
        unanswered.add(mail);
      }
      run.began = run.began == 0 && mail.kind() != Mail.Kind.CONTEXT ? at : run.began;
    }
    undelivered.clear();
    awaitsReply = true;
  }

  private Map<String, String> deliveredContext() {
    Map<String, String> delivered = new LinkedHashMap<>(context);
    undelivered.forEach(mail -> delivered.remove(mail.key(), mail.text()));
    return delivered;
  }

  /** Standing facts stay as they are now, so those that the older messages lack are told again. */
  private void rewind(Checkpoints.Saved saved) {
    history.replace(saved.messages());
    undelivered.clear();
    unanswered.clear();
    prompts.clear();
    refused = List.of();
    lastOutcome = null;
    context.forEach(
        (key, text) -> {
          if (!text.equals(saved.context().get(key))) {
            undelivered.add(new Mail(Mail.Kind.CONTEXT, key, text, null));
          }
        });
  }

  /** A prompt that was cut or withheld must not come back with the next summary. */
  private void rewrite(Entry.Rewrite rewrite) {
    List<Block> before = history.rewrite(rewrite.index(), rewrite.message()).blocks();
    List<Block> after = rewrite.message().blocks();
    for (int i = 0; i < before.size() && before.size() == after.size(); i++) {
      if (before.get(i) instanceof Block.Words(String old)
          && after.get(i) instanceof Block.Words(String text)) {
        Collections.replaceAll(prompts, old, text);
      }
    }
  }

  private void reply(Reply reply, long at) {
    history.addReply(reply);
    refused = List.of();
    run.repliedAt = at;
    run.promptAfterCompaction =
        run.justCompacted ? reply.usage().prompt() : run.promptAfterCompaction;
    run.justCompacted = false;
    run.report = (run.stop == Reply.Stop.CUT ? run.report : "") + reply.text();
    // A report, then a tick in the to-do list or a hook's extra turn, then a sign-off: all of it
    // counts.
    boolean signsOff =
        run.mayHaveReported
            && start != null
            && !start.info().isMain()
            && start.definition().outputSchema() == null
            && run.lastWords.length() > SIGN_OFF_LENGTH
            && run.report.length() < SIGN_OFF_LENGTH;
    run.lastWords =
        run.report.isBlank()
            ? run.lastWords
            : signsOff ? run.lastWords + "\n\n" + run.report : run.report;
    run.mayHaveReported =
        reply.stop() == Reply.Stop.END
            && owing.isEmpty()
            && reply.blocks().stream()
                .allMatch(
                    block ->
                        !(block instanceof Block.Call call) || call.name().equals("TodoWrite"));
    run.stop = reply.stop();
    run.turns++;
    run.tally = run.tally.plus(Tally.of(reply.usage()));
    unanswered.clear();
    intents.clear();
    spawnedByCall.clear();
    awaitsReply = false;
  }

  private void answer(Entry.Answered answered, long at) {
    List<Block.Call> calls = history.openCalls();
    List<Block.Result> results = history.addResult(answered.result());
    if (!results.isEmpty()) {
      run.repetition.addTurn(calls, results, at - run.repliedAt);
    }
    Entry.Spawned spawned = spawnedByCall.get(answered.result().callId());
    if (spawned != null && !spawned.background()) {
      owing.remove(spawned.child());
      unanswered.add(
          new Mail(
              Mail.Kind.REPORT, spawned.child(), Block.textOf(answered.result().content()), null));
    }
    run.tally = run.tally.plus(answered.tally());
    run.notesAtLastCall.putAll(run.notes);
    run.report = "";
    awaitsReply = true;
  }

  /** The context, the task and any mail that the model has not yet seen survive word for word. */
  private void compact(String summary, int room) {
    run.justCompacted = true;
    String waiting =
        owing.isEmpty()
            ? ""
            : "\n\nThese subagents are still running and will report:"
                + owing.values().stream()
                    .map(
                        child ->
                            "\n- "
                                + child.child()
                                + " ("
                                + child.name()
                                + "): "
                                + requireNonNullElse(child.task(), ""))
                    .collect(joining());
    Stream<String> texts =
        Stream.of(
                deliveredContext().values().stream(),
                prompts.stream(),
                Stream.of(
                    "<system-reminder>\nYour history was replaced by this summary of it. Go on from where it ends.\n\n"
                        + summary
                        + waiting
                        + "\n</system-reminder>"),
                unanswered.stream()
                    .map(
                        mail ->
                            Text.tokens(mail.text()) <= room / unanswered.size()
                                ? mail.text()
                                : Text.ends(mail.text(), Math.max(600, room / unanswered.size()))))
            .flatMap(Function.identity());
    history.replace(
        List.of(new Message(Message.Role.USER, texts.<Block>map(Block.Words::new).toList())));
  }

  private void end(Outcome outcome) {
    lastOutcome = outcome;
    if (outcome.reason() == Outcome.Reason.API_ERROR) {
      refused =
          history.withoutReply().stream()
              .filter(
                  block ->
                      !(block instanceof Block.Words(String text) && context.containsValue(text)))
              .toList();
    }
    endedUsage = endedUsage.plus(run.tally.usage());
    endedMillis += outcome.millis();
    runsEnded++;
    run = new RunProgress();
    awaitsReply = false;
    undelivered.removeIf(mail -> mail.kind() == Mail.Kind.NOTE);
    dropQuestionsOfEndedWork();
  }

  /** After a crash, a call may end without its question being asked again. */
  private void dropQuestionsOfEndedWork() {
    if (delegations.isEmpty() && !isUnfinished()) {
      questions.clear();
    }
  }

  public Entry.Start start() {
    return requireNonNull(start, "the journal has no first line");
  }

  public long startedAt() {
    return startedAt;
  }

  public boolean hasStarted() {
    return start != null;
  }

  public Entry.@Nullable Setup setup() {
    return setup;
  }

  public @Nullable PermissionMode mode() {
    return mode;
  }

  public RunProgress run() {
    return run;
  }

  public int runsEnded() {
    return runsEnded;
  }

  public @Nullable Outcome lastOutcome() {
    return lastOutcome;
  }

  /** Everything spent in all runs, with the children that have reported. */
  public Usage spent() {
    return endedUsage.plus(run.tally.usage());
  }

  public long endedMillis() {
    return endedMillis;
  }

  public Map<String, String> context() {
    return Collections.unmodifiableMap(context);
  }

  /** The words of the user or parent that this run answers. */
  public List<String> prompts() {
    return List.copyOf(prompts);
  }

  public boolean hasUndelivered() {
    return !undelivered.isEmpty();
  }

  /** Whether there is something that the model has yet to answer. */
  public boolean needsReply() {
    return awaitsReply || undelivered.stream().anyMatch(mail -> mail.kind() != Mail.Kind.CONTEXT);
  }

  /** Whether a run was cut short without an outcome, or has not begun. */
  public boolean isUnfinished() {
    return run.began != 0 || needsReply() || !owing.isEmpty();
  }

  /**
   * Whether its last run was ended from outside, by a failing provider or a signal, and nothing has
   * happened since.
   */
  public boolean wasCutShort() {
    return run.began == 0 && lastOutcome != null && lastOutcome.wasCutShort();
  }

  /**
   * What the last run had added to the history when its request failed, if no reply has come since.
   */
  public List<Block> refused() {
    return refused;
  }

  public Entry.RunLimits limits() {
    return limits;
  }

  /** Its background commands, by id. */
  public Map<String, String> commands() {
    return Map.copyOf(commands);
  }

  public List<String> unreadPrompts() {
    return undelivered.stream()
        .filter(mail -> mail.kind() == Mail.Kind.PROMPT)
        .map(Mail::text)
        .toList();
  }

  /** The id of the latest child of this name; any other text as it is. */
  public String childNamed(String nameOrId) {
    return latestByName.getOrDefault(Text.key(nameOrId), nameOrId);
  }

  /** The tokens that no summary can replace. */
  public long keptTokens() {
    return Stream.concat(context.values().stream(), prompts.stream()).mapToLong(Text::tokens).sum();
  }

  public boolean wasAboutToRun(String callId) {
    return intents.contains(callId);
  }

  public Entry.@Nullable Spawned spawnedBy(String callId) {
    return spawnedByCall.get(callId);
  }

  /** The children that have not reported yet. */
  public List<Entry.Spawned> owing() {
    return List.copyOf(owing.values());
  }

  public boolean isOwed() {
    return !owing.isEmpty();
  }

  /** How this child was started, if it has yet to report. */
  public Entry.@Nullable Spawned owedBy(String child) {
    return owing.get(child);
  }

  /** The agents that a program started and that have no outcome yet, by id. */
  public Map<String, Entry.Delegated> delegations() {
    return new LinkedHashMap<>(delegations);
  }

  /** The session's open approvals, by id. */
  public Map<String, Entry.Asked> questions() {
    return new LinkedHashMap<>(questions);
  }
}
