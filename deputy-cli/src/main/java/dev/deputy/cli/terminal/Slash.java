package dev.deputy.cli.terminal;

import static java.util.stream.Collectors.joining;

import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.cli.io.Table;
import dev.deputy.cli.show.RunTable;
import dev.deputy.definition.ServerStatus;
import dev.deputy.definition.SkillInfo;
import dev.deputy.event.AgentInfo;
import dev.deputy.stored.AgentChanges;
import dev.deputy.stored.SessionSummary;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The terminal's own commands. Any other {@code /name} is a skill. */
enum Slash {
  AGENTS("List, explain, create, edit or delete agents"),
  TASKS("Watch, message or stop subagents"),
  FORK("TASK: hand it to a copy of this conversation"),
  DIFF("[AGENT]: show what it changed"),
  UNDO("AGENT: take back what it changed"),
  CONTEXT("Show what fills the context window"),
  COMPACT("[FOCUS]: replace the history with a summary"),
  COST("Show each agent's tokens and cost"),
  MODEL("[NAME]: show or change the model"),
  PERMISSIONS("[allow RULE | deny RULE | remove RULE | mode MODE]"),
  MCP("Show the MCP servers"),
  ADD_DIR("FOLDER: work in another folder too"),
  RESUME("[ID]: go on with an earlier session"),
  CLEAR("Start a new session"),
  STATUSLINE("[WISH]: set up the status line"),
  HELP("Show commands and keys"),
  EXIT("Leave");

  private static final String KEYS =
      """
      Enter sends, also while agents work. Alt-Enter, or \\ then Enter, adds a line.
      Tab completes /commands, skills, @agent-names and @files. Shift-Tab changes the mode.
      Esc interrupts the main agent. Ctrl-C stops every agent. Ctrl-D leaves.""";

  final String help;

  Slash(String help) {
    this.help = help;
  }

  String word() {
    return Json.name(this).replace('_', '-');
  }

  static @Nullable Slash named(String line) {
    String word = line.split("\\s", 2)[0].replace("/subtask", "/fork").replace("/quit", "/exit");
    return Stream.of(values())
        .filter(command -> word.equals("/" + command.word()))
        .findFirst()
        .orElse(null);
  }

  /** Gives the session to switch to, or null to stay. */
  @Nullable Session run(Chat chat, Editor editor, String rest) throws IOException {
    Session session = chat.session;
    Console console = chat.console;
    switch (this) {
      case AGENTS -> new AgentsMenu(chat, editor).run();
      case TASKS -> new TasksMenu(chat).run();
      case FORK -> {
        String task = required(rest);
        chat.later(
            "forking",
            () -> {
              var _ = session.fork(task);
              return "";
            });
      }
      case DIFF -> {
        String diff = chat.changes().diff(rest.isEmpty() ? AgentInfo.MAIN : rest);
        console.print(
            (diff.isEmpty() ? "It changed no file." : diff)
                .lines()
                .map(
                    line ->
                        Styled.of(
                            line,
                            line.startsWith("+")
                                ? Styled.GOOD
                                : line.startsWith("-") ? Styled.BAD : Styled.DIM))
                .toList());
      }
      case UNDO -> undo(chat, required(rest));
      case CONTEXT ->
          console.print(
              ContextBar.of(
                  session.context(),
                  chat.record().map(RunTable::keptOut).orElse(0L),
                  console.width()));
      case COMPACT ->
          chat.later(
              "compacting",
              () ->
                  session.compact(rest)
                      ? ""
                      : "There is nothing to compact, or a hook forbids it.");
      case COST ->
          console.print(
              chat.record().map(main -> RunTable.of(main, true)).orElse("Nothing has been spent."),
              Styled.PLAIN);
      case MODEL -> {
        if (!rest.isEmpty()) {
          session.model(rest);
        }
        console.print(
            "The model is "
                + session.model()
                + "."
                + (rest.isEmpty()
                    ? " Change it with /model NAME, such as opus or ollama/qwen3."
                    : ""),
            Styled.PLAIN);
      }
      case PERMISSIONS -> console.print(permissions(session, rest.split("\\s+", 2)), Styled.PLAIN);
      case MCP -> console.print(servers(chat.deputy.servers()), Styled.PLAIN);
      case ADD_DIR -> {
        session.addFolder(chat.io.host().resolve(chat.deputy.folder(), required(rest)));
        console.print("Agents may now work in " + rest + ".", Styled.PLAIN);
      }
      case RESUME -> {
        return chat.mayLeave() ? resume(chat, rest) : null;
      }
      case CLEAR -> {
        if (chat.mayLeave()) {
          console.print("A new session. /resume brings the last one back.", Styled.DIM);
          return chat.deputy.newSession();
        }
      }
      case STATUSLINE ->
          chat.send(
              "@agent-statusline-setup Set up my status line in "
                  + chat.io.host().stateFolder()
                  + "/settings.json. "
                  + (rest.isEmpty() ? "Make it like my shell prompt." : rest));
      case HELP -> {
        var table = new Table();
        Stream.of(values()).forEach(command -> table.row("/" + command.word(), command.help));
        chat.deputy.skills().stream()
            .filter(SkillInfo::isForUser)
            .forEach(skill -> table.row("/" + skill.name(), Text.line(skill.description(), 50)));
        console.print(table + "\n\n" + KEYS, Styled.PLAIN);
      }
      case EXIT -> {}
    }
    return null;
  }

  private static void undo(Chat chat, String agent) throws IOException {
    AgentChanges changes = chat.changes();
    List<Path> inferred = changes.inferred(agent);
    String names =
        inferred.stream()
            .map(file -> Disk.shown(chat.deputy.folder(), file))
            .collect(joining(", "));
    if (inferred.isEmpty()
        || chat.console.choose(
                "These changed while its commands ran, perhaps by your hand: "
                    + Text.line(names, 600),
                List.of("Keep everything", "Undo it all"))
            == 1) {
      chat.console.print(
          Describe.undone(changes.undo(agent), inferred, chat.deputy.folder(), "/undo undo"),
          Styled.PLAIN);
    }
  }

  private String required(String rest) {
    if (rest.isEmpty()) {
      throw new DeputyException("Use /" + word() + " " + help + ".");
    }
    return rest;
  }

  private static @Nullable Session resume(Chat chat, String id) {
    if (!id.isEmpty()) {
      return chat.deputy.resume(chat.deputy.sessions().find(id).id());
    }
    List<SessionSummary> earlier =
        chat.deputy
            .sessions()
            .list(chat.deputy.folder())
            .filter(session -> !session.id().equals(chat.session.id()))
            .limit(100)
            .toList();
    if (earlier.isEmpty()) {
      throw new DeputyException("This folder has no earlier session.");
    }
    int choice =
        chat.console.choose(
            "Resume which session?",
            earlier.stream()
                .map(
                    session ->
                        Describe.moment(session.modified(), chat.io.host())
                            + "  "
                            + session.title())
                .toList());
    return choice < 0 ? null : chat.deputy.resume(earlier.get(choice).id());
  }

  private static String permissions(Session session, String[] words) {

    for (String rule :
        words.length == 2 && !words[0].equals("mode")
            ? ToolNames.split(words[1])
            : List.<String>of()) {
      if (!ToolNames.isPlausible(ToolNames.canonical(rule.replaceFirst("(?s)\\(.*", "")))) {
        throw new DeputyException(rule + " names no tool. Check its spelling.");
      }
    }
    switch (words.length == 2 ? words[0] : words[0].isEmpty() ? "" : "incomplete") {
      case "allow" -> session.allow(ToolNames.split(words[1]));
      case "deny" -> session.deny(ToolNames.split(words[1]));
      case "remove" -> {
        if (!session.revoke(words[1].strip())) {
          throw new DeputyException(
              words[1]
                  + " is not an approved or saved rule. Others are in the files that /permissions names.");
        }
      }
      case "mode" -> session.mode(PermissionMode.parse(words[1]));
      case "" -> {}
      default -> throw new DeputyException("Use /permissions " + PERMISSIONS.help + ".");
    }
    var table = new Table().row("mode", session.mode().label());
    session.rules().forEach(rule -> table.row(rule.field(), rule.value(), rule.source()));
    return table.toString();
  }

  private static String servers(List<ServerStatus> servers) {
    var table = new Table().row("SERVER", "FROM", "STATE", "TOOLS", "");
    servers.forEach(
        server ->
            table.row(
                server.name(),
                server.origin(),
                server.status(),
                String.valueOf(server.tools()),
                server.error()));
    return servers.isEmpty()
        ? "No MCP servers. Add them in .mcp.json, or with --mcp-config."
        : table.toString();
  }
}
