package dev.deputy.guard;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.SessionInfo;
import dev.deputy.event.Tally;
import dev.deputy.permission.Limits;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.CallContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a tool sees of its agent during one call. */
final class ToolCallContext implements CallContext {
  private final AgentScope scope;
  private final Host host;
  private final String callId;
  private final Limits limits;
  private Tally subagentsWork = Tally.NONE;
  private boolean restsOnSandbox;

  ToolCallContext(AgentScope scope, Host host, String callId) {
    this.scope = scope;
    this.host = host;
    this.callId = callId;
    this.limits = scope.limits();
  }

  @Override
  public SessionInfo session() {
    return scope.session();
  }

  @Override
  public String callId() {
    return callId;
  }

  WorkingFolder workingFolder() {
    return scope.workingFolder();
  }

  @Override
  public Path cwd() {
    return workingFolder().cwd();
  }

  @Override
  public Path resolve(String path) {
    return host.resolve(cwd(), path);
  }

  @Override
  public boolean mayRead(Path file) {
    return limits.mayRead(file);
  }

  @Override
  public boolean mayWrite(Path file) {
    return scope.limits().mayWrite(file);
  }

  @Override
  public Path newOutputFile() {
    return scope.sessionFolder().newOutputFile();
  }

  @Override
  public Path lockFolder() throws IOException {
    Path state = host.stateFolder();
    return state == null || !Files.isWritable(state)
        ? scope.sessionFolder().path()
        : Disk.privateFolder(state.resolve("locks"));
  }

  @Override
  public void add(Tally tally) {
    subagentsWork = subagentsWork.plus(tally);
  }

  void restOnSandbox() {
    restsOnSandbox = true;
  }

  @Override
  public boolean restsOnSandbox() {
    return restsOnSandbox;
  }

  Tally subagentsWork() {
    return subagentsWork;
  }
}
