package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import dev.deputy.stored.AgentRecord;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;

/**
 * The session's agents as they are now. The session's listener thread writes it, and the screen
 * reads it.
 */
final class Board implements Consumer<Event> {
  /** One agent's latest run. */
  static final class Task {
    final AgentInfo info;
    final long began = System.nanoTime();
    volatile String step = QUEUED;
    volatile Usage usage = Usage.NONE;
    volatile @Nullable Outcome outcome;

    Task(AgentInfo info) {
      this.info = info;
    }

    String figures() {
      return (System.nanoTime() - began) / 1_000_000_000
          + "s · "
          + Describe.tokens(usage.total())
          + " tokens"
          + (usage.unpriced() ? "" : " · " + usage.cost());
    }
  }

  private static final String QUEUED = "queued";
  private static final String WAITING = "waiting for its subagents";
  private static final int FINISHED_KEPT = 200;

  private final Path cwd;
  private final SequencedMap<String, Task> running = new LinkedHashMap<>();
  private final SequencedMap<String, Task> finished = new LinkedHashMap<>();
  private int doneThisRound;

  Board(Path cwd) {
    this.cwd = cwd;
  }

  @Override
  public synchronized void accept(Event event) {
    String id = event.agent().id();
    if (event instanceof Event.Started) {
      doneThisRound = running.isEmpty() ? 0 : doneThisRound;
      finished.remove(id);
      running.put(id, new Task(event.agent()));
    }
    Task task = running.get(id);
    if (task == null) {
      return;
    }
    switch (event) {
      case Event.Thinking thinking ->
          task.step = thinking.purpose() == Event.Purpose.TURN ? "thinking" : task.step;
      case Event.Calling calling -> task.step = Describe.call(calling.call(), cwd);
      case Event.Approval _ -> task.step = "waiting for your answer";
      case Event.Waiting _ -> task.step = WAITING;
      case Event.Retrying retry -> task.step = "retry " + retry.attempt() + ": " + retry.cause();
      case Event.Replied replied -> task.usage = task.usage.plus(replied.reply().usage());
      case Event.Ended ended -> {
        task.outcome = ended.outcome();
        running.remove(id);
        if (!task.info.isMain()) {
          finished.putFirst(id, task);
          doneThisRound++;
        }
        if (finished.size() > FINISHED_KEPT) {
          finished.pollLastEntry();
        }
      }
      case Event.Started _,
          Event.HooksStarted _,
          Event.HooksEnded _,
          Event.Decided _,
          Event.Streamed _,
          Event.Denied _,
          Event.Answered _,
          Event.Compacted _,
          Event.Notice _ -> {}
    }
  }

  synchronized boolean isBusy() {
    return !running.isEmpty();
  }

  synchronized boolean isMainBusy() {
    return running.containsKey(AgentInfo.MAIN) && !running.get(AgentInfo.MAIN).step.equals(WAITING);
  }

  /** Lists the subagents that ended in an earlier process. */
  synchronized void recall(AgentRecord main) {
    main.tree()
        .skip(1)
        .filter(agent -> !agent.outcomes().isEmpty())
        .forEach(
            agent -> {
              var task = new Task(agent.info());
              task.outcome = agent.outcomes().getLast();
              finished.putFirst(agent.info().id(), task);
            });
  }

  /** The subagents: those running, as a tree, then the latest to finish. */
  synchronized List<Task> tasks() {
    return Stream.concat(tree().stream(), finished.values().stream()).toList();
  }

  private List<Task> tree() {
    Map<String, List<Task>> byParent =
        running.values().stream()
            .filter(task -> !task.info.isMain())
            .collect(Collectors.groupingBy(task -> requireNonNull(task.info.parent())));
    return below(AgentInfo.MAIN, byParent).toList();
  }

  private static Stream<Task> below(String parent, Map<String, List<Task>> byParent) {
    return byParent.getOrDefault(parent, List.of()).stream()
        .flatMap(task -> Stream.concat(Stream.of(task), below(task.info.id(), byParent)));
  }

  /** At most this many rows. Queued agents and those that do not fit are only counted. */
  synchronized List<AttributedString> lines(int width, int rows) {
    List<AttributedString> lines = new ArrayList<>();
    Task main = running.get(AgentInfo.MAIN);
    if (main != null) {
      lines.add(
          row(
              Styled.of("● " + (main.step.equals(QUEUED) ? "starting" : main.step), Styled.WARN),
              "Esc interrupts · " + main.figures(),
              width));
    }
    List<Task> tree = tree();
    List<Task> working = tree.stream().filter(task -> !task.step.equals(QUEUED)).toList();
    List<Task> shown = working.stream().limit(Math.max(1, rows - 2)).toList();
    for (Task task : shown) {
      lines.add(
          row(
              Styled.join(
                  Styled.of("  ".repeat(task.info.depth() - 1) + "╰ ", Styled.DIM),
                  Styled.name(task.info),
                  Styled.of(" " + Text.line(task.info.description(), width / 4), Styled.PLAIN),
                  Styled.of(" · " + task.step, Styled.DIM)),
              task.figures(),
              width));
    }
    if (shown.size() < tree.size()) {
      lines.add(
          Styled.of(
              "  "
                  + working.size()
                  + " running · "
                  + (tree.size() - working.size())
                  + " queued · "
                  + doneThisRound
                  + " done · /tasks lists them all",
              Styled.DIM));
    }
    return lines;
  }

  private static AttributedString row(AttributedString left, String right, int width) {
    // A line no longer than it need be survives a narrowing of the window.
    int room =
        Math.max(
            10,
            Math.min(width, Math.max(79, left.columnLength() + right.length() + 2))
                - right.length()
                - 2);
    return Styled.join(
        Styled.padded(Styled.cut(left, room), room), Styled.of("  " + right, Styled.DIM));
  }
}
