package dev.deputy.session;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.SessionInfo;
import dev.deputy.base.Text;
import dev.deputy.changes.ChangeTracker;
import dev.deputy.journal.Entry;
import dev.deputy.journal.SessionFolder;
import dev.deputy.permission.OtherSessions;
import dev.deputy.permission.Rules;
import dev.deputy.project.Project;
import dev.deputy.settings.SavedRules;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one session's agents share. Any thread may read it; only the owner changes it. */
final class SessionState {
  private static final int MAX_PROMPTS_KEPT = 20;

  final SessionInfo info;
  final SessionFolder folder;
  final Path cwd;
  final Rules rules;
  final Account account;
  final ChangeTracker changes;
  final boolean trusted;
  final Semaphore slots;
  final List<Path> addedFolders = new CopyOnWriteArrayList<>();

  /** The allow rules that it was given besides those in the settings. */
  final List<String> allowed = new CopyOnWriteArrayList<>();

  /** Null where the sessions all belong to one person. */
  final @Nullable OtherSessions otherSessions;

  volatile Entry.RunLimits limits;
  volatile PermissionMode mode = PermissionMode.DEFAULT;
  volatile List<String> userWords = List.of();
  volatile AgentQuota quota;

  /** Where the run that starts next belongs in a trace. */
  volatile @Nullable String trace;

  /** Marks its processes. Workers on one machine share a session, and must not end each other's. */
  final String processMark;

  private final Project project;
  private PermissionMode modeBeforePlan = PermissionMode.DEFAULT;

  SessionState(
      Project project,
      SessionInfo info,
      SessionFolder folder,
      Entry.RunLimits limits,
      Account account) {
    this.project = project;
    this.info = info;
    this.folder = folder;
    this.processMark = info.id() + (folder.isJoined() ? "-" + Disk.randomId() : "");
    this.limits = limits;
    this.account = account;
    this.cwd = limits.cwd() == null ? project.cwd : Project.existingFolder(limits.cwd());
    this.rules = new Rules(project.settings, cwd, project.host.home());
    this.slots = new Semaphore(project.variables.maxConcurrentSubagents(), true);
    this.otherSessions =
        project.options.singleUser
            ? null
            : new OtherSessions(project.sessions.root(), folder.path(), limits.cwd() != null);
    this.quota = newQuota();
    this.changes =
        new ChangeTracker(
            folder.path(),
            !folder.isTemporary(),
            Stream.<@Nullable Path>of(
                    folder.path(), project.sessions.root(), project.host.stateFolder())
                .flatMap(Stream::ofNullable)
                .map(Disk::real)
                .toList(),
            project::withoutKeys);
    this.trusted = project.trust.covers(project.cwd);
    rules.allow().addAll(rules.grants(project.savedRulesInForce(), SavedRules.ORIGIN));
    rules.forbid(limits.deny(), "given for this session");
    project
        .settings
        .additionalDirectories()
        .forEach(path -> addedFolders.add(Disk.real(project.host.resolve(project.cwd, path))));
  }

  void setMode(PermissionMode next) {
    if (project.settings.disables(next)) {
      throw new DeputyException(
          "The permission mode " + next.label() + " is disabled in the settings.");
    }
    modeBeforePlan = mode == PermissionMode.PLAN ? modeBeforePlan : mode;
    mode = next;
  }

  Path projectFolder() {
    return project.cwd;
  }

  PermissionMode modeBeforePlan() {
    return modeBeforePlan;
  }

  void addRules(List<String> allow, List<String> deny) {
    rules.forbid(deny, "denied in this session");
    limits = limits.denying(deny);
    rules.grant(allow);
    allowed.addAll(allow);
  }

  boolean revoke(String rule) {
    allowed.remove(rule);
    return rules.revoke(rule);
  }

  /** The first prompt is always kept, since it usually states the goal. */
  void beginPrompt(String words) {
    List<String> kept = new ArrayList<>(userWords);
    kept.add(Text.ends(words, 8000));
    if (kept.size() > MAX_PROMPTS_KEPT) {
      kept.remove(1);
    }
    userWords = kept;
    quota = newQuota();
  }

  private AgentQuota newQuota() {
    return new AgentQuota(project.settings.maxAgentsPerPrompt(), project.options.confirmAgentsPast);
  }
}
