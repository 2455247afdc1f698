package dev.deputy.cli.terminal;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.PluginActions;
import dev.deputy.cli.io.ServerActions;
import dev.deputy.cli.io.Table;
import dev.deputy.cli.show.RunTable;
import dev.deputy.definition.SkillInfo;
import dev.deputy.event.AgentInfo;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolNames;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The terminal's own commands. Any other {@code /name} is a skill. */
enum Slash {
  AGENTS("List, explain, create, edit or delete agents"),
  TASKS("Watch, message or stop subagents and background commands"),
  FORK("TASK: hand it to a copy of this conversation"),
  DIFF("[AGENT]: show what it changed"),
  UNDO("AGENT: take back what it changed"),
  REWIND("Go back to an earlier prompt, with the files"),
  WORKTREES("Review, apply or discard a draft"),
  INIT("Write a CLAUDE.md for this project"),
  CONTEXT("Show what fills the context window"),
  COMPACT("[FOCUS]: replace the history with a summary"),
  COST("Show each agent's tokens and cost"),
  MODEL("[NAME]: show or change the model"),
  PERMISSIONS("[allow RULE | deny RULE | remove RULE | mode MODE]"),
  MCP("[login NAME | logout NAME | reconnect NAME]: show or mend MCP servers"),
  PLUGIN("[install NAME@MARKET | marketplace add SOURCE | ...]: manage plugins"),
  ADD_DIR("FOLDER: work in another folder too"),
  RESUME("[ID]: go on with an earlier session"),
  CLEAR("Start a new session"),
  STATUSLINE("[WISH]: set up the status line"),
  HELP("Show commands and keys"),
  EXIT("Leave");

  private static final String KEYS =
      """
      Enter sends, also while agents work. Ctrl-J adds a line.
      !COMMAND runs it yourself; the model sees its output with your next prompt.
      Ctrl-O shows a folded diff or output. Ctrl-Z suspends.
      Tab completes /commands, skills, @agent-names and @files. Shift-Tab changes the mode.
      Esc interrupts the main agent. Ctrl-C clears the line, else stops every agent. Ctrl-D leaves.""";

  private static final String INIT_PROMPT =
      """
      Write CLAUDE.md for this project, or improve the one that is here. Have Explore find the facts first. Include only what a newcomer would get wrong: \
      the exact commands to build, test and lint, how the parts fit together, and conventions that differ from the usual. For a folder of documents, say what is where and how it is named. \
      Stay under 60 lines, and state nothing that you did not see.""";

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
  @Nullable Session run(Chat chat, Editor editor, String rest)
      throws IOException, InterruptedException {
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
      case DIFF -> new ChangesMenu(chat, console).diff(rest.isEmpty() ? AgentInfo.MAIN : rest);
      case UNDO -> new ChangesMenu(chat, console).undo(required(rest));
      case REWIND -> new ChangesMenu(chat, console).rewind();
      case WORKTREES -> new ChangesMenu(chat, console).drafts();
      case INIT -> chat.send(INIT_PROMPT + "\n" + rest);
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
      case MCP -> servers(chat, rest.split("\\s+", 2));
      case PLUGIN ->
          new PluginActions(
                  Deputy.installedPlugins(chat.io.host()),
                  chat.deputy.folder(),
                  line -> console.print(line, Styled.PLAIN),
                  question -> console.choose(question, List.of("No", "Yes, install it")) == 1)
              .run(rest.isEmpty() ? List.of() : List.of(rest.split("\\s+")));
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
          return chat.deputy.clear(session);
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

  private String required(String rest) {
    if (rest.isEmpty()) {
      throw new DeputyException("Use /" + word() + " " + help + ".");
    }
    return rest;
  }

  private static @Nullable Session resume(Chat chat, String id) {
    String chosen =
        id.isEmpty()
            ? new EarlierSessions(chat.deputy, chat.console, chat.io.host()).pick(chat.session.id())
            : chat.deputy.sessions().find(id).id();
    return chosen == null ? null : chat.deputy.resume(chosen);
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

  private static void servers(Chat chat, String[] words) {
    var actions = new ServerActions(chat.deputy, chat.io.host());
    if (words[0].isEmpty()) {
      chat.console.print(ServerActions.table(chat.deputy.servers()), Styled.PLAIN);
      return;
    }
    switch (words.length == 2 ? words[0] : "") {
      case "login" ->
          chat.later(
              "logging in", () -> actions.logIn(words[1], chat::tell, new CompletableFuture<>()));
      case "logout" -> chat.later("logging out", () -> actions.logOut(words[1]));
      case "reconnect" ->
          chat.later(
              "connecting", () -> ServerActions.table(List.of(chat.deputy.connect(words[1]))));
      default ->
          throw new DeputyException("Use /mcp " + MCP.help + ". To add one, run deputy mcp add.");
    }
  }
}
