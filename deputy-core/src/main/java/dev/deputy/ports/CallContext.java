package dev.deputy.ports;

import dev.deputy.event.Tally;
import dev.deputy.tool.ToolContext;

/** What Deputy's own tools have besides a {@link ToolContext}. */
public interface CallContext extends ToolContext {
  /** Adds a subagent's work to the receipt. */
  void add(Tally tally);

  /** Whether the call runs unasked only because a sandbox will confine it. */
  boolean restsOnSandbox();
}
