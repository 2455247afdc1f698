package dev.deputy.cli;

import dev.deputy.base.Json;
import dev.deputy.cli.acp.AcpAgent;
import dev.deputy.cli.doctor.DoctorCommand;
import dev.deputy.cli.eval.EvalCommand;
import dev.deputy.cli.headless.PrintMode;
import dev.deputy.cli.headless.SdkMode;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.PluginActions;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.show.ShowCommand;
import dev.deputy.cli.terminal.TerminalMode;
import dev.deputy.model.ModelException;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Every subcommand, with its help. */
enum Command {
  MAIN(
      "[PROMPT]",
      "Open the terminal, or with -p answer one prompt",
      "deputy -p \"@agent-code-reviewer look at the last commit\""),
  DEMO("", "Run a bundled example in a scratch copy", "deputy demo --model haiku"),
  DOCTOR(
      "",
      "Try the model for real, for a few cents at most, and check this machine",
      "deputy doctor --model deepseek/deepseek-v4-pro"),
  MODELS(
      "[TEXT]",
      "List the providers that have a key, with windows and prices",
      "deputy models sonnet"),
  AGENTS(
      "[list | explain NAME | check [PATH...]]",
      "List agents, show what one runs with, or check files",
      "deputy agents explain code-reviewer"),
  TRUST(
      "",
      "Show what this folder would run, and record whether you trust it",
      "deputy trust --revoke"),
  MAP(
      "AGENT",
      "Run one agent over many files or rows",
      "deputy map contract-reviewer --files 'contracts/*.pdf' --task 'Review {{path}}' --out risks.csv"),
  WORKER(
      "",
      "Run the items of batches that map --temporal hands out",
      "deputy worker --temporal localhost:7233 --jobs 20"),
  ACP("", "Run inside an editor, over the Agent Client Protocol", "deputy acp --model opus"),
  MCP(
      McpCommand.VERBS,
      "Manage MCP servers, or with serve offer this folder's agents to an MCP client",
      "deputy mcp add --transport http crm https://crm.example.com/mcp"),
  PLUGIN(
      PluginActions.VERBS,
      "Install plugins from a marketplace: a git URL, owner/repo or a folder",
      "deputy plugin marketplace add ./shop && deputy plugin install letters@shop"),
  SESSIONS("[list | rm ID...]", "List or remove kept sessions", "deputy sessions rm 3f2a"),
  SHOW(
      "[SESSION] [AGENT]",
      "Show a run's tree of agents, or one agent's transcript",
      "deputy show --html run.html"),
  EVAL(
      "[PATH...]",
      "Test this folder's agents on your own model",
      "deputy eval --model haiku --model sonnet --runs 3"),
  DIFF("[AGENT]", "Show what an agent changed", "deputy diff fixer"),
  UNDO("AGENT", "Take back what an agent changed, around later edits", "deputy undo fixer"),
  WORKTREES(
      "[list | diff ID | apply ID | discard ID]",
      "Review the drafts that isolated agents left",
      "deputy worktrees diff a91c"),
  COMPLETION(
      "bash | zsh | fish", "Print a shell completion script", "source <(deputy completion bash)");

  final String operands;
  final String summary;
  final String example;

  Command(String operands, String summary, String example) {
    this.operands = operands;
    this.summary = summary;
    this.example = example;
  }

  static Command named(String word) {
    return Stream.of(values())
        .filter(command -> command != MAIN && command.word().equals(word))
        .findFirst()
        .orElse(MAIN);
  }

  String word() {
    return this == MAIN ? "" : Json.name(this);
  }

  Set<Flag> flags() {
    Set<Flag> flags =
        switch (this) {
          case MAIN -> EnumSet.range(Flag.PRINT, Flag.VERSION);
          case DEMO -> EnumSet.of(Flag.MODEL, Flag.DEBUG);
          case AGENTS -> with(Setup.FLAGS, Flag.JSON, Flag.DEBUG);
          case DOCTOR -> EnumSet.of(Flag.MODEL, Flag.SETTINGS, Flag.TRUST, Flag.JSON, Flag.DEBUG);
          case MODELS -> EnumSet.of(Flag.SETTINGS, Flag.ALL, Flag.JSON);
          case SHOW -> EnumSet.of(Flag.HTML);
          case EVAL -> with(Setup.FLAGS, Flag.RUNS, Flag.REPORT);
          case DIFF, UNDO -> EnumSet.of(Flag.SESSION);
          case MAP ->
              with(
                  Setup.FLAGS,
                  Flag.FILES,
                  Flag.ROWS,
                  Flag.TASK,
                  Flag.OUT,
                  Flag.SEPARATOR,
                  Flag.HEADER_ROW,
                  Flag.ENCODING,
                  Flag.JOBS,
                  Flag.RESTART,
                  Flag.TEMPORAL,
                  Flag.NO_PERSISTENCE,
                  Flag.VERBOSE,
                  Flag.DEBUG);
          case PLUGIN -> EnumSet.of(Flag.YES, Flag.AVAILABLE, Flag.SCOPE, Flag.JSON);
          case MCP ->
              with(
                  Setup.FLAGS,
                  Flag.SCOPE,
                  Flag.TRANSPORT,
                  Flag.ENV,
                  Flag.HEADER,
                  Flag.CLIENT_ID,
                  Flag.CALLBACK_PORT,
                  Flag.JSON,
                  Flag.NO_PERSISTENCE,
                  Flag.DEBUG);
          case WORKER -> EnumSet.of(Flag.TEMPORAL, Flag.JOBS, Flag.VERBOSE, Flag.DEBUG);
          case ACP -> with(Setup.FLAGS, Flag.NO_PERSISTENCE);
          case TRUST -> EnumSet.of(Flag.REVOKE, Flag.YES);
          case SESSIONS -> EnumSet.of(Flag.ALL, Flag.JSON);
          case WORKTREES, COMPLETION -> EnumSet.noneOf(Flag.class);
        };
    return with(flags, Flag.HELP);
  }

  private static Set<Flag> with(Set<Flag> flags, Flag... more) {
    Set<Flag> all = EnumSet.noneOf(Flag.class);
    all.addAll(flags);
    all.addAll(List.of(more));
    return all;
  }

  int run(Arguments arguments, Stdio io) throws IOException, ModelException, InterruptedException {
    return switch (this) {
      case MAIN -> {
        if (!arguments.has(Flag.PRINT)) {
          Misspelling.check(arguments.words);
        }
        if (arguments
                .choice(Flag.INPUT_FORMAT, PrintMode.Format.class)
                .orElse(PrintMode.Format.TEXT)
            == PrintMode.Format.STREAM_JSON) {
          yield SdkMode.run(arguments, io);
        }
        yield !arguments.has(Flag.PRINT) && io.isTerminal(0) && io.isTerminal(1)
            ? TerminalMode.run(arguments, io)
            : PrintMode.run(arguments, io);
      }
      case MAP -> MapCommand.run(arguments, io);
      case MCP -> McpCommand.run(arguments, io);
      case PLUGIN -> PluginCommand.run(arguments, io);
      case WORKER -> WorkerCommand.run(arguments, io);
      case ACP -> AcpAgent.run(arguments, io);
      case SHOW -> ShowCommand.run(arguments, io);
      case EVAL -> EvalCommand.run(arguments, io);
      case DIFF -> ChangesCommand.diff(arguments, io);
      case UNDO -> ChangesCommand.undo(arguments, io);
      case DOCTOR -> DoctorCommand.run(arguments, io);
      case MODELS -> ModelsCommand.run(arguments, io);
      case DEMO -> Demo.run(arguments, io);
      case AGENTS -> AgentsCommand.run(arguments, io);
      case TRUST -> TrustCommand.run(arguments, io);
      case SESSIONS -> SessionsCommand.run(arguments, io);
      case WORKTREES -> WorktreesCommand.run(arguments, io);
      case COMPLETION -> Help.completion(arguments, io);
    };
  }
}
