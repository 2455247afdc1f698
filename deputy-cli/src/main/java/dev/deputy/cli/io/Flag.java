package dev.deputy.cli.io;

import java.util.List;

/** Every flag. Parsing, help and shell completion all read this one table. */
public enum Flag {
  PRINT("-p --print", "", "Answer one prompt and exit"),
  OUTPUT_FORMAT("--output-format", "FORMAT", "text, json or stream-json"),
  INPUT_FORMAT("--input-format", "FORMAT", "text, or stream-json for the Agent SDK protocol"),
  PARTIAL_MESSAGES("--include-partial-messages", "", "Add text to stream-json as it arrives"),
  FORWARD_TEXT("--forward-subagent-text", "", "Add subagents' words to stream-json"),
  REPLAY("--replay-user-messages", "", "Echo each stream-json user message"),
  AWAIT_INITIALIZE(
      "--await-initialize --managed-settings-in-initialize",
      "",
      "For the Agent SDK, whose first message brings settings"),
  INITIALIZE_FIELDS("--initialize-fields", "LIST", "Likewise"),
  JSON_SCHEMA("--json-schema", "JSON|FILE", "A schema that the answer must fit"),
  MAX_TURNS("--max-turns", "N", "Stop the main agent after N replies"),
  MAX_BUDGET("--max-budget-usd", "USD", "Stop spending at this amount, subagents included"),
  MODEL("--model", "MODEL", "An alias, an id or provider/model"),
  FALLBACK_MODEL("--fallback-model", "MODELS", "Try these when the model stays overloaded"),
  EFFORT("--effort", "LEVEL", "low, medium, high, xhigh or max"),
  AGENT("--agent", "NAME", "Make the main agent this one"),
  AGENTS("--agents", "JSON|FILE", "Define agents for this run"),
  SYSTEM_PROMPT("--system-prompt", "TEXT", "Replace the main agent's system prompt"),
  SYSTEM_PROMPT_FILE("--system-prompt-file", "FILE", "The same, from a file"),
  APPEND_PROMPT("--append-system-prompt", "TEXT", "Add to the main agent's system prompt"),
  APPEND_PROMPT_FILE("--append-system-prompt-file", "FILE", "The same, from a file"),
  APPEND_SUBAGENT_PROMPT(
      "--append-subagent-system-prompt", "TEXT", "Add to subagents' system prompts"),
  APPEND_SUBAGENT_PROMPT_FILE(
      "--append-subagent-system-prompt-file", "FILE", "The same, from a file"),
  TOOLS("--tools", "TOOLS...", "The only built-in tools; \"\" for none"),
  ALLOW("--allowedTools --allowed-tools", "RULES...", "Run these unasked"),
  DENY("--disallowedTools --disallowed-tools", "RULES...", "Never run these, in any agent"),
  PERMISSION_MODE(
      "--permission-mode",
      "MODE",
      "default, acceptEdits, plan, auto, dontAsk or bypassPermissions"),
  BYPASS("--dangerously-skip-permissions", "", "The same as --permission-mode bypassPermissions"),
  ALLOW_BYPASS("--allow-dangerously-skip-permissions", "", "Let Shift-Tab reach that mode"),
  PERMISSION_TOOL("--permission-prompt-tool", "stdio", "Ask the Agent SDK host for approvals"),
  TRUST("--trust", "", "Trust this folder for this run"),
  SETTINGS("--settings --managed-settings", "JSON|FILE", "More settings"),
  SETTING_SOURCES("--setting-sources", "LIST", "Which of user, project and local files to read"),
  MCP_CONFIG("--mcp-config", "JSON|FILES...", "More MCP servers"),
  STRICT_MCP("--strict-mcp-config", "", "Use no other MCP servers"),
  PLUGIN_DIR("--plugin-dir", "FOLDER", "Load a plugin for this run"),
  NO_SKILLS("--disable-slash-commands", "", "Load no skills or commands"),
  ADD_DIR("--add-dir", "FOLDERS...", "More working folders, with their agents and skills"),
  CONTINUE("-c --continue", "", "Go on with this folder's latest session"),
  RESUME("-r --resume", "[ID]", "Go on with that session, or pick one"),
  FORK_SESSION("--fork-session", "", "With either of those, go on in a copy"),
  SESSION_ID("--session-id", "UUID", "The id of the new session"),
  NO_PERSISTENCE("--no-session-persistence", "", "Keep nothing of this session"),
  VERBOSE("--verbose", "", "Show subagents' progress on stderr, even when it is no terminal"),
  DEBUG("--debug", "", "Show every notice, call and retry on stderr"),
  DEBUG_FILE("--debug-file", "FILE", "Write those to a file"),
  VERSION("-v --version", "", "Show the version"),
  HELP("-h --help", "", "Show help"),
  JSON("--json", "", "Print JSON"),
  HTML("--html", "FILE", "Write the run as one page"),
  FILES("--files", "GLOB", "One item for each file; the task says {{path}}"),
  ROWS(
      "--rows",
      "FILE",
      "One item for each row of CSV, JSONL or a workbook; the task says {{column}} or {{row}}"),
  TASK("--task", "TEXT", "What to do with each item"),
  OUT("--out", "FILE", "Where the results go, as .xlsx, .csv or .jsonl"),
  SEPARATOR("--separator", "CHAR", "What the rows' cells are separated by, such as ';' or tab"),
  HEADER_ROW("--header-row", "N", "The line or row that names the columns"),
  ENCODING("--encoding", "NAME", "The rows' encoding, such as windows-1250"),
  JOBS(
      "--jobs",
      "N",
      "How many items run at once; default 8. With map --temporal, how many are handed out at once; default 200"),
  TEMPORAL(
      "--temporal",
      "[HOST:PORT]",
      "Share the batch with workers through this Temporal server; default TEMPORAL_ADDRESS"),
  RESTART("--restart", "", "Forget earlier progress, and do every item again"),
  SESSION("--session", "ID", "That session, in place of this folder's latest"),
  RUNS("--runs", "N", "Run each case this often"),
  REPORT("--report", "FOLDER", "Where index.html, junit.xml and the transcripts go"),
  SCOPE(
      "-s --scope",
      "SCOPE",
      "local (you, in this project; the default), user, or project (.mcp.json)"),
  TRANSPORT("-t --transport", "TYPE", "stdio, http or sse"),
  ENV("-e --env", "NAME=VALUE...", "Variables for the server's process"),
  HEADER("-H --header", "'NAME: VALUE'", "A header for its requests"),
  CLIENT_ID(
      "--client-id",
      "ID",
      "An OAuth client that is registered already. Its secret, if any, goes in MCP_CLIENT_SECRET at login"),
  CALLBACK_PORT("--callback-port", "N", "The port of that client's redirect address"),
  AVAILABLE("--available", "", "Also list what the marketplaces offer"),
  REVOKE("--revoke", "", "Withdraw trust"),
  YES("-y --yes", "", "Do not ask first"),
  ALL("--all", "", "Include other folders' sessions, or providers without a key");

  private final String names;

  /** What its value is called; empty for a switch. With "..." it takes several. */
  public final String value;

  public final String help;

  Flag(String names, String value, String help) {
    this.names = names;
    this.value = value;
    this.help = help;
  }

  public List<String> names() {
    return List.of(names.split(" "));
  }

  public String longName() {
    return names.startsWith("--") ? names().getFirst() : names().getLast();
  }
}
