package dev.deputy.settings;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Host;
import java.time.Duration;

/** The environment variables that tune the engine, each with its type and default. */
public record Variables(Host host) {
  public int maxDepth() {
    return host.number("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH", 3, 0);
  }

  public int maxConcurrentSubagents() {
    return host.number("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", 20, 1);
  }

  public boolean backgroundIsOff() {
    return host.isOn("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS");
  }

  public boolean memoryIsOff() {
    return host.isOn("CLAUDE_CODE_DISABLE_AUTO_MEMORY");
  }

  public boolean subagentModelIsForced() {
    return host.isOn("CLAUDE_CODE_SUBAGENT_MODEL_FORCE");
  }

  public boolean autoCompactIsOff() {
    return host.isOn("DISABLE_AUTO_COMPACT");
  }

  public int autoCompactWindow(int usual) {
    return host.number("CLAUDE_CODE_AUTO_COMPACT_WINDOW", usual, 1);
  }

  public int autoCompactPercent() {
    return host.number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", 100, 1);
  }

  /** How often a Stop hook may send an agent back. */
  public int maxStopHookBlocks() {
    int cap = host.number("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", 8, 0);
    return cap == 0 ? Integer.MAX_VALUE : cap;
  }

  public int maxReadTokens() {
    return host.number("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", 25_000, 100);
  }

  /** How long an agent waits for an MCP server before it goes on without. */
  public Duration serverPatience(boolean needed) {
    return Duration.ofMillis(
        needed
            ? host.number("MCP_TIMEOUT", 30_000, 1) + 1000L
            : host.number("MCP_CONNECT_TIMEOUT_MS", 5000, 0));
  }

  /** The tokens of MCP schemas that are declared; past that they load on demand. */
  public long maxSchemaTokens(long window) {
    String setting = requireNonNullElse(host.variable("ENABLE_TOOL_SEARCH"), "auto");
    if (!setting.startsWith("auto")) {
      return host.isOn("ENABLE_TOOL_SEARCH") ? 0 : Long.MAX_VALUE;
    }
    return setting.matches("auto:\\d{1,3}")
        ? window * Integer.parseInt(setting.substring(5)) / 100
        : Math.min(8000, window / 10);
  }
}
