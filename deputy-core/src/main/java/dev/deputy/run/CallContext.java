package dev.deputy.run;

import dev.deputy.base.Disk;
import dev.deputy.event.Tally;
import dev.deputy.model.Usage;
import dev.deputy.permission.Limits;
import dev.deputy.tool.ToolContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What a tool sees of its agent during one call, and what the call adds to the receipt. */
final class CallContext implements ToolContext {
  private final Agent agent;
  private final String callId;
  private final Limits limits;
  private Tally tally = new Tally(Usage.NONE, 1, List.of(), 0, 0, 0, Map.of());

  CallContext(Agent agent, String callId) {
    this.agent = agent;
    this.callId = callId;
    this.limits = agent.limits();
  }

  @Override
  public String callId() {
    return callId;
  }

  @Override
  public Path cwd() {
    return agent.workingFolder.cwd();
  }

  @Override
  public Path resolve(String path) {
    return agent.workspace.host.resolve(cwd(), path);
  }

  @Override
  public boolean mayRead(Path file) {
    return limits.mayRead(file);
  }

  @Override
  public boolean mayWrite(Path file) {
    return agent.limits().mayWrite(file);
  }

  @Override
  public Path newOutputFile() {
    return agent.tree.folder.output().resolve(Disk.randomId() + ".txt");
  }

  void add(Tally more) {
    tally = tally.plus(more);
  }

  Tally tally() {
    return tally;
  }

  @Override
  public Path lockFolder() throws IOException {
    Path state = agent.workspace.host.stateFolder();
    return state == null || !Files.isWritable(state)
        ? agent.tree.folder.path()
        : Disk.privateFolder(state.resolve("locks"));
  }
}
