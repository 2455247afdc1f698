package dev.deputy.cli;

import dev.deputy.base.Records;
import dev.deputy.cli.headless.PrintMode;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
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
  AGENTS(
      "[list | explain NAME | check [PATH...]]",
      "List agents, show what one runs with, or check files",
      "deputy agents explain code-reviewer"),
  TRUST(
      "",
      "Show what this folder would run, and record whether you trust it",
      "deputy trust --revoke"),
  SESSIONS("[list | rm ID...]", "List or remove kept sessions", "deputy sessions rm 3f2a"),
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
    return this == MAIN ? "" : Records.name(this);
  }

  Set<Flag> flags() {
    Set<Flag> flags =
        switch (this) {
          case MAIN -> EnumSet.range(Flag.PRINT, Flag.VERSION);
          case DEMO -> EnumSet.of(Flag.MODEL, Flag.DEBUG);
          case AGENTS -> with(Setup.FLAGS, Flag.JSON, Flag.DEBUG);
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
      case MAIN -> PrintMode.run(arguments, io);
      case DEMO -> Demo.run(arguments, io);
      case AGENTS -> AgentsCommand.run(arguments, io);
      case TRUST -> TrustCommand.run(arguments, io);
      case SESSIONS -> SessionsCommand.run(arguments, io);
      case WORKTREES -> WorktreesCommand.run(arguments, io);
      case COMPLETION -> Help.completion(arguments, io);
    };
  }
}
