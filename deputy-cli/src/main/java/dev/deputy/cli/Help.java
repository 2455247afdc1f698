package dev.deputy.cli;

import static java.util.stream.Collectors.joining;

import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Table;
import dev.deputy.cli.io.UsageException;
import dev.deputy.tool.PermissionMode;
import java.util.List;
import java.util.stream.Stream;

/** Help and shell completion, made from the tables of commands and flags. */
final class Help {
  private static final List<Command> SUBCOMMANDS =
      Stream.of(Command.values()).filter(command -> command != Command.MAIN).toList();

  private Help() {}

  static String of(Command command) {
    var text =
        new StringBuilder(
            ("Usage: deputy " + command.word()).strip()
                + " [FLAGS] "
                + command.operands
                + "\n"
                + command.summary
                + ".\n\nExample:\n  "
                + command.example
                + "\n");
    if (command == Command.MAIN) {
      var commands = new Table();
      SUBCOMMANDS.forEach(each -> commands.row("", each.word(), each.summary));
      text.append("\nCommands (each has its own --help):\n").append(commands).append('\n');
    }
    var flags = new Table();
    command
        .flags()
        .forEach(
            flag ->
                flags.row(
                    "",
                    (flag.names().getFirst().startsWith("--") ? "" : flag.names().getFirst() + ", ")
                        + flag.longName()
                        + " "
                        + flag.value,
                    flag.help));
    return text + "\nFlags:\n" + flags;
  }

  static int completion(Arguments arguments, Stdio io) {
    io.say(
        switch (arguments.word(0, "")) {
          case "bash" -> bash();
          case "zsh" -> "autoload -U +X bashcompinit && bashcompinit\n" + bash();
          case "fish" ->
              Stream.of(Command.values())
                  .map(
                      command ->
                          "complete -c deputy -n '"
                              + (command == Command.MAIN
                                  ? "__fish_use_subcommand"
                                  : "__fish_seen_subcommand_from " + command.word())
                              + "' -a '"
                              + words(command)
                              + "'")
                  .collect(joining("\n"));
          default -> throw new UsageException("Name a shell: deputy completion bash, zsh or fish.");
        });
    return 0;
  }

  private static String bash() {
    return """
        _deputy() {
          local words
          case ${COMP_WORDS[1]} in
        %s
            *) words='%s' ;;
          esac
          case ${COMP_WORDS[COMP_CWORD-1]} in
            --agent|explain|map) words=$(deputy agents 2>/dev/null | awk 'NR > 1 { print $1 }' | grep -E '^[[:alnum:]_.-]+$') ;;
            --permission-mode) words='%s' ;;
          esac
          COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
        }
        complete -o default -F _deputy deputy"""
        .formatted(
            SUBCOMMANDS.stream()
                .map(command -> "    " + command.word() + ") words='" + words(command) + "' ;;")
                .collect(joining("\n")),
            words(Command.MAIN),
            Stream.of(PermissionMode.values()).map(PermissionMode::label).collect(joining(" ")));
  }

  private static String words(Command command) {
    Stream<String> verbs =
        command == Command.MAIN
            ? SUBCOMMANDS.stream().map(Command::word)
            : Stream.of(command.operands.split("[^\\w-]+")).filter(word -> word.matches("[a-z]+"));
    return Stream.concat(verbs, command.flags().stream().map(Flag::longName)).collect(joining(" "));
  }
}
