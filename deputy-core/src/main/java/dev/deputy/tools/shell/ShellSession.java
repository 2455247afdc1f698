package dev.deputy.tools.shell;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.changes.ChangeTracker;
import dev.deputy.permission.Action;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Commands;
import dev.deputy.ports.Events;
import dev.deputy.ports.User;
import dev.deputy.process.Job;
import dev.deputy.project.Project;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One agent's shell. */
public final class ShellSession implements BashTool.Shell, Commands {
  private static final Duration CHECK_LIMIT = Duration.ofMinutes(10);

  private final Project project;
  private final AgentScope scope;
  private final User user;
  private final ChangeTracker changes;
  private final CommandLauncher launcher;

  private final BackgroundCommands background;

  public ShellSession(
      Project project,
      AgentScope scope,
      Events events,
      User user,
      ChangeTracker changes,
      BackgroundCommands background) {
    this.project = project;
    this.scope = scope;
    this.user = user;
    this.changes = changes;
    this.background = background;
    this.launcher = new CommandLauncher(project, scope, events);
  }

  @Override
  public BashTool.Started start(String command, Path output, boolean restsOnSandbox)
      throws IOException {
    return launcher.start(command, output, restsOnSandbox);
  }

  @Override
  public void scrub(Path output) throws IOException {
    project.scrubKeys(output);
  }

  /** Where somebody is present, the main agent's commands go on and wake it later. */
  @Override
  public boolean awaitBackground() throws InterruptedException {
    return !(scope.info().isMain() && user.isPresent()) && background.awaitAtEnd();
  }

  @Override
  public ToolResult check(String command) throws InterruptedException {
    String refusal =
        scope
            .limits()
            .denial(
                Action.of(
                    "Bash",
                    Json.object("command", command),
                    new Effect.Runs(command),
                    scope.workingFolder()));
    ChangeTracker.Watch watch =
        scope.workingFolder().worktree() != null || scope.limits().changesNothing()
            ? List::of
            : changes.watchCommand(scope.info().id(), scope.folders(), scope.limits()::mayRead);
    try {
      Path output = scope.sessionFolder().newOutputFile();
      // Without the command's text, the status 1 of grep or test counts as the failure that it is
      // here.
      ToolResult result =
          refusal != null
              ? ToolResult.error(refusal)
              : new BashTool(this, background, project.host)
                  .finish(start(command, output, false), "", output, CHECK_LIMIT, false);
      return ToolResult.of(project.withoutKeys(result.text()), result.error());
    } catch (IOException e) {
      return ToolResult.error(DeputyException.describe(e));
    } finally {
      watch.end();
    }
  }

  /** Also ends what this agent's and its descendants' commands detached. */
  public void sweep() {
    Job.sweep(scope.processMark() + "/");
  }
}
