package dev.deputy.stored;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What the agents of one session changed. An agent is an id, or a name for its latest run, and its
 * descendants count with it. {@code undo} names the latest undo.
 */
public interface AgentChanges {
  /** A unified diff; empty if it changed nothing. */
  String diff(String agent) throws IOException;

  /** The files that changed while one of its commands ran. Somebody else may have changed them. */
  List<Path> inferred(String agent) throws IOException;

  /**
   * Takes its changes back, around later edits, and gives the files. If any of them cannot be, it
   * throws and changes nothing.
   */
  List<Path> undo(String agent) throws IOException;
}
