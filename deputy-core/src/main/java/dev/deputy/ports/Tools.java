package dev.deputy.ports;

import dev.deputy.model.Block;
import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Tool;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tools that one agent has. What it is offered and what it can run are the same. */
public interface Tools {
  @Nullable Tool<?> find(String name);

  Set<String> names();

  List<ToolSpec> offered();

  /** The call under its tool's own, present name, which is what hooks, rules and listeners see. */
  Block.Call canonical(Block.Call call);

  /**
   * Takes in the tools that a server has added, changed or removed, and says whether there were
   * any.
   */
  boolean refresh();

  /** What its servers say of themselves, and the names of the tools that load on demand. */
  String describeServers();
}
