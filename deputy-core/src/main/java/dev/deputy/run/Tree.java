package dev.deputy.run;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.base.Text;
import dev.deputy.event.Approver;
import dev.deputy.event.Event;
import dev.deputy.journal.Entry;
import dev.deputy.journal.SessionFolder;
import dev.deputy.model.Block;
import dev.deputy.model.Usage;
import dev.deputy.permission.Rules;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One session's agents, and what they share. */
public final class Tree implements AutoCloseable {
  private static final ThreadLocal<@Nullable Tree> OWNER = new InheritableThreadLocal<>();

  public final Workspace workspace;
  public final SessionFolder folder;
  final Entry.RunLimits terms;
  public final Rules rules;
  final Account account;
  final Semaphore slots;
  final List<Path> addedFolders = new CopyOnWriteArrayList<>();

  /** The subagents that are running or queued, by id. */
  final Map<String, Agent> live = new ConcurrentHashMap<>();

  private final List<Consumer<Event>> listeners;
  private final AtomicInteger spawned = new AtomicInteger();
  private final Object confirming = new Object();
  private @Nullable Boolean confirmed;
  private volatile PermissionMode mode = PermissionMode.DEFAULT;
  volatile PermissionMode modeBeforePlan = PermissionMode.DEFAULT;

  /** The user's own words, which are all that auto mode's judge takes as authority. */
  final List<String> userWords = new CopyOnWriteArrayList<>();

  /**
   * A run that goes on from an earlier process keeps that one's terms and spending, unless new ones
   * are given.
   */
  Tree(Workspace workspace, SessionFolder folder, Entry.RunLimits earlier, Usage spent) {
    Options options = workspace.options;
    List<String> deny =
        workspace.settings.layers().stream()
            .filter(layer -> layer.source() == SettingSource.FLAG)
            .flatMap(layer -> Json.texts(layer.values().at("/permissions/deny")).stream())
            .toList();
    terms =
        new Entry.RunLimits(
            Stream.concat(earlier.deny().stream(), deny.stream()).distinct().toList(),
            options.builtInTools == null ? earlier.builtInTools() : options.builtInTools,
            options.budget == null ? earlier.budget() : options.budget,
            options.outputSchema == null ? earlier.outputSchema() : options.outputSchema);
    this.workspace = workspace;
    this.folder = folder;
    rules = new Rules(workspace.settings, workspace.cwd, workspace.host.home());
    rules.forbid(earlier.deny(), "given when the run began");
    account = new Account(null, terms.budget(), "the session", spent, 0);
    account.startClock();
    slots =
        new Semaphore(workspace.host.number("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", 20, 1), true);
    listeners = new CopyOnWriteArrayList<>(workspace.options.listeners);
    workspace
        .settings
        .list("/permissions/additionalDirectories")
        .forEach(path -> addedFolders.add(Disk.real(workspace.host.resolve(workspace.cwd, path))));
  }

  public void listen(Consumer<Event> listener) {
    listeners.add(listener);
  }

  /** Marks this thread, and those that it starts, as an agent's. */
  void adoptThisThread() {
    OWNER.set(this);
  }

  boolean ownsThisThread() {
    return equals(OWNER.get());
  }

  void emit(Event event) {
    tell(listeners, event);
  }

  /** A listener's fault must not end an agent. */
  static void tell(List<Consumer<Event>> listeners, Event event) {
    for (Consumer<Event> listener : listeners) {
      try {
        listener.accept(event);
      } catch (RuntimeException | AssertionError e) {
        System.getLogger("dev.deputy").log(System.Logger.Level.WARNING, "A listener failed: " + e);
      }
    }
  }

  public PermissionMode mode() {
    return mode;
  }

  void mode(PermissionMode next) {
    if (Resolver.isDisabled(workspace.settings, next)) {
      throw new DeputyException(
          "The permission mode " + next.label() + " is disabled in the settings.");
    }
    modeBeforePlan = mode == PermissionMode.PLAN ? modeBeforePlan : mode;
    mode = next;
  }

  public Usage spent() {
    return account.spent();
  }

  void beginPrompt(String words) {
    userWords.add(Text.ends(words, 8000));
    if (userWords.size() > 20) {
      userWords.remove(1);
    }
    spawned.set(0);
    synchronized (confirming) {
      confirmed = null;
    }
  }

  /** Counts one more agent against the prompt's cap, or throws. */
  void admit(Agent parent, String callId) throws InterruptedException {
    int count = spawned.incrementAndGet();
    int cap = workspace.settings.get("/maxAgentsPerPrompt").asInt(1000);
    if (count > cap) {
      throw new DeputyException(
          "This prompt has started "
              + cap
              + " agents, the most allowed (setting maxAgentsPerPrompt). Finish with what you have.");
    }
    Approver approver = workspace.options.approver;
    if (approver == null || count <= workspace.options.confirmAgentsPast) {
      return;
    }
    synchronized (confirming) {
      if (confirmed == null) {
        var call =
            new Block.Call(
                callId,
                "Agent",
                Json.object(
                    "description",
                    "Start more than " + workspace.options.confirmAgentsPast + " agents"));
        confirmed =
            approver
                .decide(
                    new Event.Approval(
                        parent.info,
                        call,
                        "this prompt has already started "
                            + workspace.options.confirmAgentsPast
                            + " agents",
                        List.of(),
                        workspace.cwd))
                .allowed();
      }
      if (!confirmed) {
        throw new DeputyException(
            "The user declined to start more agents. Finish with what you have.");
      }
    }
  }

  @Override
  public void close() {
    folder.close();
  }
}
