package dev.deputy.ports;

import dev.deputy.tool.ToolResult;

/** What the end of a run needs of its agent's shell. */
public interface Commands {
  /**
   * Waits for a background command to end, for as long as any keeps printing. Says whether the
   * agent now has something to read.
   */
  boolean awaitBackground() throws InterruptedException;

  /** Runs a command of the agent's file, unasked but under its limits. */
  ToolResult check(String command) throws InterruptedException;
}
