package dev.deputy.ports;

import dev.deputy.event.Tally;
import dev.deputy.model.Block;
import dev.deputy.tool.ToolResult;
import org.jspecify.annotations.Nullable;

/** The one path from a call to its effect. */
public interface Calls {
  /** Who is asked about a call that no rule settles. */
  enum Asking {
    USER,
    NOBODY
  }

  /** A call's result, and what it adds to the receipt. */
  record Done(ToolResult result, Tally tally) {}

  /** What the gates decided. Nothing has run yet. */
  interface Admission {
    /** Why the call may not run, or null. */
    @Nullable String refusal();

    /**
     * Runs the call, or gives its refusal as the result. An interrupted call says so in its result.
     */
    Done run();
  }

  Admission admit(Block.Call call, Asking asking) throws InterruptedException;
}
