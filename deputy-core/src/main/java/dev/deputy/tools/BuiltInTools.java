package dev.deputy.tools;

import dev.deputy.event.Event;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Control;
import dev.deputy.ports.Model;
import dev.deputy.ports.Subagents;
import dev.deputy.ports.User;
import dev.deputy.project.Project;
import dev.deputy.provider.ModelRef;
import dev.deputy.servers.Server;
import dev.deputy.skill.Skill;
import dev.deputy.tool.Tool;
import dev.deputy.tools.delegation.AgentTool;
import dev.deputy.tools.delegation.Reports;
import dev.deputy.tools.delegation.SendMessageTool;
import dev.deputy.tools.delegation.TaskStopTool;
import dev.deputy.tools.files.EditTool;
import dev.deputy.tools.files.GlobTool;
import dev.deputy.tools.files.GrepTool;
import dev.deputy.tools.files.NotebookEditTool;
import dev.deputy.tools.files.ReadTool;
import dev.deputy.tools.files.Rereads;
import dev.deputy.tools.files.SeenFiles;
import dev.deputy.tools.files.Sight;
import dev.deputy.tools.files.SqlReader;
import dev.deputy.tools.files.TextCache;
import dev.deputy.tools.files.WriteTool;
import dev.deputy.tools.mcp.ResourceTool;
import dev.deputy.tools.shell.BackgroundCommands;
import dev.deputy.tools.shell.BashTool;
import dev.deputy.tools.shell.ShellSession;
import dev.deputy.tools.skill.SkillTool;
import dev.deputy.tools.skill.Skills;
import dev.deputy.tools.web.WebFetchTool;
import dev.deputy.tools.web.WebSearchTool;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes Deputy's own tools for one agent. */
public record BuiltInTools(
    Project project,
    AgentScope scope,
    Model model,
    User user,
    Control control,
    Subagents subagents,
    Reports reports,
    ShellSession shell,
    BackgroundCommands background,
    Skills skills,
    SeenFiles seen,
    Rereads rereads,
    Calls calls) {
  /** Null if the tool would be of no use here. */
  @Nullable Tool<?> named(String name, List<Server> servers) {
    List<Server> withResources = servers.stream().filter(Server::hasResources).toList();
    return switch (name) {
      case "Agent" ->
          new AgentTool(
              subagents,
              reports,
              () -> project.catalog(scope.changedAt()),
              project.modelNames::isAlias);
      case "SendMessage" -> new SendMessageTool(subagents);
      case "TaskStop" -> new TaskStopTool(subagents, background);
      // Read stays under the general bound, so that it can say where to go on.
      case "Read" ->
          new ReadTool(
              seen,
              () ->
                  Math.min(project.variables.maxReadTokens(), model.resultTokens() * 9 / 10 - 200),
              new Sight(model::seesPictures, project.childEnv),
              new SqlReader(calls, seen),
              rereads);
      case "Write" -> new WriteTool(seen);
      case "Edit" -> new EditTool(seen);
      case "Glob" -> new GlobTool();
      case "Grep" -> new GrepTool(new TextCache(textFolder()));
      case "Bash" -> new BashTool(shell, background, project.host);
      case "TodoWrite" -> new TodoTool();
      case "NotebookEdit" -> new NotebookEditTool(seen);
      case "WebFetch" -> new WebFetchTool(project.host, this::isAllowedByName);
      case "WebSearch" -> webSearch();
      case "Skill" ->
          project.extensions.skills.latest().values().stream().anyMatch(Skill::isForModel)
              ? new SkillTool(skills, reports)
              : null;
      case "ListMcpResourcesTool" ->
          withResources.isEmpty() ? null : ResourceTool.lister(withResources);
      case "ReadMcpResourceTool" ->
          withResources.isEmpty() ? null : ResourceTool.reader(withResources);
      case "AskUserQuestion" -> user.isPresent() ? new AskUserTool() : null;
      case "EnterPlanMode" -> user.isPresent() ? new EnterPlanModeTool(control) : null;
      case "ExitPlanMode" -> user.isPresent() ? new ExitPlanModeTool(control, scope) : null;
      default -> null;
    };
  }

  /** Only one person's kept sessions share their documents' text. */
  private Path textFolder() {
    Path state = project.host.stateFolder();
    return state != null && project.options.singleUser && !scope.sessionFolder().isTemporary()
        ? state.resolve("text")
        : scope.sessionFolder().path().resolve("text");
  }

  private boolean isAllowedByName(String domain) {
    return Stream.concat(
            scope.rules().allow().stream(), scope.skillEffects().grantsInForce().stream())
        .anyMatch(rule -> rule.text().equalsIgnoreCase("WebFetch(domain:" + domain + ")"));
  }

  private @Nullable Tool<?> webSearch() {
    String searxng = project.settings.searxngUrl();
    if (searxng != null) {
      return WebSearchTool.searxng(searxng, project.host);
    }
    return project.providers.searchesWeb(scope.spec().model())
        ? WebSearchTool.anthropic(this::askWithServerTool)
        : null;
  }

  private Reply askWithServerTool(String question, ToolSpec tool)
      throws ModelException, InterruptedException {
    ModelRef own = scope.spec().model();
    return model.ask(
        Event.Purpose.SEARCH,
        own,
        new ModelRequest(
            tool.name(), own.id(), "", List.of(tool), List.of(Message.user(question)), Effort.LOW));
  }
}
