package dev.deputy.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Text;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.model.Usage;
import dev.deputy.stored.AgentRecord;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A session's tree of agents, read from its journals. It needs no lock, so it also shows a session
 * that is running.
 */
final class SessionRecord {
  private SessionRecord() {}

  /** One journal's totals. */
  private static final class Totals {
    final List<Outcome> outcomes = new ArrayList<>();
    final Map<String, Long> received = new HashMap<>();
    final Map<String, String> childByCall = new HashMap<>();
    @Nullable AgentInfo info;
    String model = "";
    Usage usage = Usage.NONE;
    long began;
    long ended;
    long read;
    int calls;
    boolean unfinished;
    boolean asked;

    void add(Entry entry, long at) {
      // Its time starts with its first request, so that time in the queue does not pass for work.
      began =
          began == 0
                  || (!asked
                      && (entry instanceof Entry.MailDelivered || entry instanceof Entry.End)
                      && info != null
                      && !info.isMain())
              ? at
              : began;
      asked |= entry instanceof Entry.MailDelivered;
      ended = at;
      if (entry instanceof Entry.Start start) {
        info = start.info();
      } else if (entry instanceof Entry.Setup setup) {
        model = setup.model().toString();
      } else if (entry instanceof Entry.Replied replied) {
        usage = usage.plus(replied.reply().usage());
      } else if (entry instanceof Entry.Spent spent) {
        usage = usage.plus(spent.usage());
      } else if (entry instanceof Entry.Spawned spawned) {
        childByCall.put(spawned.callId(), spawned.child());
      } else if (entry instanceof Entry.Answered answered) {
        calls++;
        receive(
            childByCall.get(answered.result().callId()), Block.tokens(answered.result().content()));
      } else if (entry instanceof Entry.Mail mail) {
        unfinished |= mail.kind() == Entry.Mail.Kind.PROMPT;
        if (mail.kind() == Entry.Mail.Kind.REPORT) {
          receive(mail.key(), Text.tokens(mail.text()));
        }
      } else if (entry instanceof Entry.End end) {
        outcomes.add(end.outcome());
        unfinished = false;
      }
    }

    private void receive(@Nullable String child, long tokens) {
      read += tokens;
      if (child != null) {
        received.merge(child, tokens, Long::sum);
      }
    }
  }

  static Optional<AgentRecord> read(Path folder) {
    Map<String, List<Totals>> byParent = new HashMap<>();
    for (Path file : SessionFolder.journals(folder)) {
      var totals = new Totals();
      Journal.read(file, Integer.MAX_VALUE, totals::add);
      if (totals.info != null) {
        byParent
            .computeIfAbsent(
                requireNonNullElse(totals.info.parent(), ""), unused -> new ArrayList<>())
            .add(totals);
      }
    }
    return Optional.ofNullable(byParent.get(""))
        .map(roots -> record(roots.getFirst(), Map.of(), byParent, folder));
  }

  private static AgentRecord record(
      Totals own,
      Map<String, Long> parentReceived,
      Map<String, List<Totals>> byParent,
      Path folder) {
    AgentInfo info = requireNonNull(own.info);
    List<AgentRecord> children =
        byParent.getOrDefault(info.id(), List.of()).stream()
            .map(child -> record(child, own.received, byParent, folder))
            .sorted(Comparator.comparingLong(AgentRecord::began))
            .toList();
    long returned =
        parentReceived.getOrDefault(
            info.id(),
            own.outcomes.stream().mapToLong(outcome -> Text.tokens(outcome.report())).sum());
    return new AgentRecord(
        info,
        own.model,
        own.began,
        own.ended,
        own.outcomes,
        own.unfinished,
        own.usage,
        own.calls,
        own.read,
        returned,
        SessionFolder.journal(folder, info.id()),
        children);
  }
}
