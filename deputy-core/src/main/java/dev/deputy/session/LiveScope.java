package dev.deputy.session;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.SessionInfo;
import dev.deputy.event.AgentInfo;
import dev.deputy.journal.SessionFolder;
import dev.deputy.permission.Limits;
import dev.deputy.permission.Rules;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.permission.WriteScope;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.SkillEffects;
import dev.deputy.project.Project;
import dev.deputy.resolve.RunSpec;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** An agent's scope, from its spec and from what its session and ancestors are now. */
final class LiveScope implements AgentScope {
  private final Project project;
  private final SessionState state;
  private final @Nullable LiveScope parent;
  private final AgentInfo info;
  private final SkillEffects skillEffects;
  private volatile RunSpec spec;
  private volatile WorkingFolder workingFolder;
  private volatile long changedAt;
  private volatile boolean marked;

  LiveScope(
      Project project,
      SessionState state,
      @Nullable LiveScope parent,
      AgentInfo info,
      RunSpec spec) {
    this.project = project;
    this.state = state;
    this.parent = parent;
    this.info = info;
    this.spec = spec;
    this.skillEffects = new SkillEffects(parent == null ? null : parent.skillEffects);
    this.workingFolder =
        parent == null ? new WorkingFolder(state.cwd, project.host, null) : parent.workingFolder;
    this.changedAt = parent == null ? System.nanoTime() : parent.changedAt;
  }

  void setSpec(RunSpec next) {
    spec = next;
  }

  void moveTo(WorkingFolder next) {
    workingFolder = next;
  }

  /** Whether it or a descendant has started a process. */
  boolean hasStartedProcesses() {
    return marked;
  }

  @Override
  public SessionInfo session() {
    return state.info;
  }

  @Override
  public SessionFolder sessionFolder() {
    return state.folder;
  }

  @Override
  public Path sessionCwd() {
    return state.cwd;
  }

  @Override
  public AgentInfo info() {
    return info;
  }

  @Override
  public RunSpec spec() {
    return spec;
  }

  @Override
  public WorkingFolder workingFolder() {
    return workingFolder;
  }

  @Override
  public List<Path> folders() {
    WorkingFolder.Isolation worktree = workingFolder.worktree();
    return Stream.of(
            List.of(worktree == null ? state.cwd : worktree.root()),
            project.addedFolders,
            state.addedFolders)
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public List<Path> readable() {
    return Stream.concat(Stream.of(state.folder.output(), state.cwd), skillEffects.folders.stream())
        .toList();
  }

  /** A parent's loose mode, or its plan mode, wins. */
  @Override
  public PermissionMode mode() {
    if (parent == null) {
      return state.mode;
    }
    PermissionMode above = parent.mode();
    return above.isLoose() || above == PermissionMode.PLAN
        ? above
        : requireNonNullElse(spec.mode(), above);
  }

  @Override
  public Rules rules() {
    return (parent == null ? state.rules : parent.rules()).denying(spec.tools().denials());
  }

  @Override
  public Limits limits() {
    List<WriteScope> scopes = new ArrayList<>(spec.scopes());
    if (mode() == PermissionMode.PLAN) {
      scopes.add(WriteScope.planMode(state.cwd, project.host));
    }
    return new Limits(
        rules(),
        workingFolder,
        spec.tools(),
        scopes,
        spec.memory(),
        spec.memoryOnly(),
        state.otherSessions,
        state.trusted);
  }

  @Override
  public SkillEffects skillEffects() {
    return skillEffects;
  }

  @Override
  public @Nullable List<String> enabledBuiltInTools() {
    return state.limits.builtInTools();
  }

  @Override
  public @Nullable Integer maxTurns() {
    return parent == null && state.limits.maxTurns() != null
        ? state.limits.maxTurns()
        : spec.maxTurns();
  }

  @Override
  public @Nullable JsonNode outputSchema() {
    return parent == null && state.limits.outputSchema() != null
        ? state.limits.outputSchema()
        : spec.outputSchema();
  }

  @Override
  public List<String> userWords() {
    return state.userWords;
  }

  @Override
  public String processMark() {
    marked = true;
    return (parent == null ? state.processMark : parent.processMark()) + "/" + info.id();
  }

  @Override
  public long changedAt() {
    return changedAt;
  }

  @Override
  public void mayHaveChangedDisk() {
    changedAt = System.nanoTime();
  }
}
