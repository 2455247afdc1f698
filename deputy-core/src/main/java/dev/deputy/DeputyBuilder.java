package dev.deputy;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Budget;
import dev.deputy.definition.Origin;
import dev.deputy.event.Approver;
import dev.deputy.event.Event;
import dev.deputy.hook.Hook;
import dev.deputy.model.Effort;
import dev.deputy.model.ModelProvider;
import dev.deputy.project.Options;
import dev.deputy.spi.Tracer;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Configures a {@link Deputy}. By default it works in the current folder and reads nothing from the
 * user's home.
 */
public final class DeputyBuilder {
  /** The events that a hook can have. */
  public static final List<String> HOOK_EVENTS = Hook.EVENTS;

  private final Options options = new Options();
  private boolean built;

  DeputyBuilder() {}

  /** The working folder, whose {@code .claude} folders hold the agents. */
  public DeputyBuilder project(Path folder) {
    return change(() -> options.cwd = folder);
  }

  /**
   * The environment, home folder, managed folder and clock. {@link Host#withHome} brings in the
   * user's own files.
   */
  public DeputyBuilder host(Host host) {
    return change(() -> options.host = host);
  }

  /**
   * Says that all sessions are one person's, as in the terminal. Commands then inherit this
   * process's whole environment, agents may read other sessions' files, and {@link
   * Session#addFolder} counts for every session.
   */
  public DeputyBuilder singleUser(boolean single) {
    return change(() -> options.singleUser = single);
  }

  /** Lets commands, hooks and MCP servers inherit these variables of this process too. */
  public DeputyBuilder passVariables(String... names) {
    return change(() -> options.passedVariables.addAll(List.of(names)));
  }

  /** Another folder to work in, which also brings its agents and skills. */
  public DeputyBuilder addFolder(Path folder) {
    return change(() -> options.addedFolders.add(folder));
  }

  /**
   * Lets the project's hooks, servers, allow rules and looser modes apply, without recording that.
   */
  public DeputyBuilder trust(boolean trusted) {
    return change(() -> options.trust = trusted);
  }

  /** Settings as JSON, or the path of a file. They rank just below managed settings. */
  public DeputyBuilder settings(String jsonOrPath) {
    return change(() -> options.settings.add(jsonOrPath));
  }

  /** Which of the user's, the project's and local files to read. */
  public DeputyBuilder settingSources(Set<SettingSource> sources) {
    return change(() -> options.sources = Set.copyOf(sources));
  }

  /** The main agent's model: an alias, an id, or {@code provider/model}. */
  public DeputyBuilder model(String name) {
    return change(() -> options.model = name);
  }

  /** Makes this provider the session's model, under the name {@code custom}. */
  public DeputyBuilder model(ModelProvider provider) {
    return provider("custom", provider).model("custom/default");
  }

  /** Adds a provider, which agents name as {@code name/model}. The caller closes it. */
  public DeputyBuilder provider(String name, ModelProvider provider) {
    return change(() -> options.providers.put(name, provider));
  }

  /** A model to try when the usual one stays overloaded through every retry. */
  public DeputyBuilder fallbackModel(String name) {
    return change(() -> options.fallbackModels.add(name));
  }

  public DeputyBuilder effort(Effort effort) {
    return change(() -> options.effort = effort);
  }

  /** Adds an agent, which outranks the project's and the user's of that name. */
  public DeputyBuilder agent(AgentDefinition agent) {
    return change(
        () -> options.agents.add(new AgentFile(agent.origin(), agent.name(), agent, List.of())));
  }

  /**
   * Adds agents in the form of {@code --agents}: an object from each name to its fields and {@code
   * prompt}.
   */
  public DeputyBuilder agents(JsonNode json) {
    return change(
        () ->
            json.properties()
                .forEach(
                    agent ->
                        options.agents.add(
                            AgentFile.of(
                                agent.getKey(),
                                agent.getValue(),
                                new Origin(
                                    Origin.Source.FLAG, "--agents " + agent.getKey(), null)))));
  }

  /**
   * Makes that agent, from a file or from code, report a value of this record. {@code
   * Outcome.output(type)} gives it.
   */
  public DeputyBuilder returns(String agent, Class<? extends Record> type) {
    var unused = Json.reportSchema(type);
    return change(() -> options.resultTypes.put(agent, type));
  }

  /** Makes the main agent this one, with its prompt, tools, model and limits. */
  public DeputyBuilder mainAgent(String name) {
    return change(() -> options.agent = name);
  }

  /** Replaces the main agent's system prompt. */
  public DeputyBuilder systemPrompt(String text) {
    return change(() -> options.systemPrompt = text);
  }

  public DeputyBuilder appendSystemPrompt(String text) {
    return change(() -> options.appendPrompt = text);
  }

  /** Adds to the system prompt of every subagent but forks. */
  public DeputyBuilder appendSubagentPrompt(String text) {
    return change(() -> options.appendSubagentPrompt = text);
  }

  /**
   * Adds a tool. Agents get it as they get any other: by inheritance, or by name in their tool
   * list.
   */
  public DeputyBuilder tool(Tool<?> tool) {
    String name = tool.spec().name();
    if (!name.matches("[\\w-]{1,64}")
        || ToolNames.BUILT_IN.contains(ToolNames.canonical(name))
        || options.ownTools.stream().anyMatch(other -> other.spec().name().equals(name))) {
      throw new DeputyException(
          "A tool cannot be named '"
              + name
              + "'. Use up to 64 letters, digits, _ and -, and a name that no other tool has.");
    }
    return change(() -> options.ownTools.add(tool));
  }

  /**
   * Adds MCP servers: an object from each name to its entry, as in {@code .mcp.json}. They need
   * deputy-mcp.
   */
  public DeputyBuilder mcpServers(JsonNode servers) {
    return change(
        () ->
            servers
                .properties()
                .forEach(server -> options.mcpServers.set(server.getKey(), server.getValue())));
  }

  /**
   * Adds an MCP server that lives in this program. The function takes each JSON-RPC message and
   * gives its response.
   */
  public DeputyBuilder mcpServer(String name, UnaryOperator<JsonNode> exchange) {
    return change(() -> options.ownServers.put(name, exchange));
  }

  /** Leaves out the MCP servers of the user, the project and plugins. */
  public DeputyBuilder onlyGivenMcpServers(boolean only) {
    return change(() -> options.onlyGivenMcpServers = only);
  }

  public DeputyBuilder plugin(Path folder) {
    return change(() -> options.pluginFolders.add(folder));
  }

  /** Whether skills and commands load at all. */
  public DeputyBuilder skills(boolean enabled) {
    return change(() -> options.skills = enabled);
  }

  /** The only built-in tools that any agent gets. */
  public DeputyBuilder builtInTools(List<String> names) {
    return change(() -> options.builtInTools = names.stream().map(ToolNames::canonical).toList());
  }

  /** Allow rules, such as {@code Bash(git *)}. */
  public DeputyBuilder allow(String... rules) {
    return change(() -> options.allow.addAll(List.of(rules)));
  }

  /** Deny rules. They bind every agent in every mode. */
  public DeputyBuilder deny(String... rules) {
    return change(() -> options.deny.addAll(List.of(rules)));
  }

  public DeputyBuilder permissionMode(PermissionMode mode) {
    return change(() -> options.mode = mode);
  }

  /** Who is asked about calls that no rule settles. With nobody, they are denied. */
  public DeputyBuilder approver(Approver approver) {
    return change(() -> options.approver = approver);
  }

  /** Asks the approver before one prompt starts more agents than this. */
  public DeputyBuilder confirmAgentsPast(int count) {
    return change(() -> options.confirmAgentsPast = count);
  }

  /**
   * Adds a hook for every agent. It takes and gives the JSON that a command hook does. A PreToolUse
   * hook that throws blocks.
   */
  public DeputyBuilder hook(String event, String matcher, Function<ObjectNode, JsonNode> handler) {
    if (!Hook.EVENTS.contains(event)) {
      throw new DeputyException(
          "'"
              + event
              + "' is not a hook event. Use one of "
              + String.join(", ", Hook.EVENTS)
              + ".");
    }
    return change(
        () ->
            options.hooks.add(
                new Hook(event, matcher, Json.object(), "registered by the program", handler)));
  }

  /**
   * Hears every event of every session. Each session calls it on a thread of its own, so it must be
   * thread-safe.
   */
  public DeputyBuilder listener(Consumer<Event> listener) {
    return change(() -> options.listeners.add(listener));
  }

  /**
   * Makes each run a trace. The deputy-otel module has a tracer, which the instance closes with
   * itself.
   */
  public DeputyBuilder tracer(Tracer tracer) {
    return change(() -> options.tracer = tracer);
  }

  /** The most replies that the main agent may give to one prompt. */
  public DeputyBuilder maxTurns(int turns) {
    if (turns < 1) {
      throw new DeputyException("The turn limit must be at least 1.");
    }
    return change(() -> options.maxTurns = turns);
  }

  /** What each session may spend in its whole life, subagents included. */
  public DeputyBuilder budget(Budget budget) {
    return change(() -> options.budget = budget);
  }

  /** A JSON Schema that the main agent's answer must fit. */
  public DeputyBuilder outputSchema(JsonNode schema) {
    return change(() -> options.outputSchema = schema);
  }

  /**
   * Where sessions are kept. Without this or a home folder, they last only until they are closed.
   */
  public DeputyBuilder sessionFolder(Path folder) {
    return change(() -> options.sessionFolder = folder);
  }

  public DeputyBuilder keepSessions(boolean keep) {
    return change(() -> options.keepSessions = keep);
  }

  /** Reads the settings, and throws if they cannot be read. It starts no agent. */
  public Deputy build() {
    change(() -> built = true);
    return new Deputy(options);
  }

  private DeputyBuilder change(Runnable step) {
    if (built) {
      throw new IllegalStateException("This builder has been built. Start another.");
    }
    step.run();
    return this;
  }
}
