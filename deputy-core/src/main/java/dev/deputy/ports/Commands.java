package dev.deputy.ports;

import dev.deputy.tool.ToolResult;

/** What the end of a run needs of its agent's shell. */
public interface Commands {
  /**
   * Waits a little for the background commands. Says whether the agent now has something to read.
   */
  boolean awaitBackground() throws InterruptedException;

  /** Runs a command of the agent's file, unasked but under its limits. */
  ToolResult check(String command) throws InterruptedException;
}
