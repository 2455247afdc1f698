package dev.deputy.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Disk;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Entry.Mail;
import dev.deputy.journal.Journal;
import dev.deputy.journal.Transcript;
import dev.deputy.permission.Limits;
import dev.deputy.permission.Rule;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.permission.WriteScope;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tools.files.SeenFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One agent: its identity, its journal and its mailbox. Its monitor guards the transcript. */
final class Agent {
  final Tree tree;
  final Workspace workspace;
  final @Nullable Agent parent;
  final AgentInfo info;
  final Children children = new Children(this);
  final Recovery recovery = new Recovery(this);
  final Briefing briefing = new Briefing(this);
  final Hooks hooks = new Hooks(this);
  final Commands commands = new Commands(this);
  final Toolbox toolbox = new Toolbox(this);
  final Skills skills = new Skills(this);
  final SeenFiles seen = new SeenFiles();
  final Account account;

  /** Allow rules that a skill gave this agent for its current run. */
  final List<Rule> grants = new CopyOnWriteArrayList<>();

  volatile RunSpec spec;
  volatile WorkingFolder workingFolder;
  volatile Interrupter interrupter = new Interrupter();

  /**
   * The {@link System#nanoTime} of its last step that may have changed the disk. Older readings are
   * stale.
   */
  volatile long changedAt = System.nanoTime();

  private final Journal journal;
  private final Transcript transcript;
  private @Nullable CompletableFuture<Outcome> running;
  private boolean holdsSlot;

  Agent(
      Tree tree,
      @Nullable Agent parent,
      AgentInfo info,
      RunSpec spec,
      Journal journal,
      Transcript transcript) {
    this.tree = tree;
    this.workspace = tree.workspace;
    this.parent = parent;
    this.info = info;
    this.spec = spec;
    this.journal = journal;
    this.transcript = transcript;
    this.workingFolder =
        parent == null
            ? new WorkingFolder(workspace.cwd, workspace.host, null)
            : parent.workingFolder;
    this.account =
        new Account(
            parent == null ? tree.account : parent.account,
            spec.budget(),
            info.name(),
            transcript.spent(),
            transcript.endedMillis());
  }

  /** Writes the entry, then lets it take effect. */
  synchronized void record(Entry entry) {
    transcript.apply(entry, journal.append(entry, entry instanceof Entry.Intent));
    notifyAll();
  }

  synchronized <T extends @Nullable Object> T read(Function<Transcript, T> query) {
    return query.apply(transcript);
  }

  void note(String about, String text) {
    record(Mail.note(about, workspace.withoutKeys(text)));
  }

  /** Gives a standing fact, unless the agent has it already. */
  synchronized void tell(String section, String text) {
    if (!text.equals(transcript.context().getOrDefault(section, ""))) {
      record(new Mail(Mail.Kind.CONTEXT, section, text, null));
    }
  }

  /** Posts to a running agent, which reads it between turns. False if its run has ended. */
  synchronized boolean steer(Mail mail) {
    if (running != null) {
      record(mail);
    }
    return running != null;
  }

  /** Starts a run on a thread of its own, or gives the one under way. */
  synchronized CompletableFuture<Outcome> start(Consumer<Outcome> deliver) {
    if (running != null) {
      return running;
    }
    var result = new CompletableFuture<Outcome>();
    running = result;
    Thread.ofVirtual()
        .name("deputy-" + info.id())
        .start(
            () -> {
              tree.adoptThisThread();
              Outcome outcome = new AgentLoop(this).run();
              try {
                tree.emit(new Event.Ended(info, outcome));
                deliver.accept(outcome);
              } finally {
                result.complete(outcome);
              }
            });
    return result;
  }

  synchronized @Nullable CompletableFuture<Outcome> running() {
    return running;
  }

  /**
   * Ends the run, unless it would leave mail unread. Checking and ending are one step, so no
   * message is lost.
   */
  synchronized boolean end(Outcome outcome, boolean evenWithMail) {
    if (!evenWithMail && transcript.needsReply()) {
      return false;
    }
    try {
      record(new Entry.End(outcome));
    } finally {
      running = null;
      interrupter = parent == null ? new Interrupter() : interrupter;
      journal.close();
    }
    return true;
  }

  /** Blocks, holding no slot and asking no model, until the transcript satisfies the test. */
  void await(Predicate<Transcript> done) throws InterruptedException {
    releaseSlot();
    interrupter.run(
        () -> {
          synchronized (this) {
            while (!done.test(transcript)) {
              wait();
            }
          }
          return true;
        });
  }

  /** Waits for a place among the subagents that may work at once. */
  void takeSlot() throws InterruptedException {
    if (parent != null && !holdsSlot) {
      holdsSlot =
          interrupter.run(
              () -> {
                tree.slots.acquire();
                return true;
              });
    }
  }

  void releaseSlot() {
    if (holdsSlot) {
      tree.slots.release();
    }
    holdsSlot = false;
  }

  /** Stops this agent and everything below it. */
  void stop(Interrupter.Stop why) {
    interrupter.stop(why);
    children.stopAll(why, true);
  }

  PermissionMode mode() {
    return parent == null ? tree.mode() : Resolver.cascade(parent.mode(), spec.mode());
  }

  Limits limits() {
    List<WriteScope> scopes = new ArrayList<>(spec.scopes());
    if (mode() == PermissionMode.PLAN) {
      scopes.add(Resolver.planScope(workspace));
    }
    return new Limits(
        tree.rules, workingFolder, spec.tools(), scopes, spec.memory(), spec.memoryOnly());
  }

  /** The folders that it works in. */
  List<Path> folders() {
    return Stream.of(
            List.of(
                workingFolder.worktree() == null ? workspace.cwd : workingFolder.worktree().root()),
            workspace.addedFolders,
            tree.addedFolders)
        .flatMap(List::stream)
        .toList();
  }

  /** Further folders that it may read unasked. */
  List<Path> readable() {
    return Stream.concat(Stream.of(tree.folder.output(), workspace.cwd), skills.folders().stream())
        .toList();
  }

  /** Keeps a text that is too long to show, where the agent may read it. */
  Path saveOutput(String text) {
    try {
      return Files.write(
          tree.folder.output().resolve(Disk.randomId() + ".txt"),
          workspace.withoutKeys(text).getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path journalFile() {
    return journal.file();
  }

  synchronized void closeJournal() {
    journal.close();
  }

  void notice(String text) {
    if (!text.isBlank()) {
      tree.emit(new Event.Notice(info, text, false));
    }
  }

  /** What its report must fit, or null. */
  @Nullable JsonNode outputSchema() {
    return parent == null && tree.terms.outputSchema() != null
        ? tree.terms.outputSchema()
        : spec.outputSchema();
  }
}
