package dev.deputy.tool;

import dev.deputy.base.SessionInfo;
import java.io.IOException;
import java.nio.file.Path;

/** What a tool may know of the agent that calls it. */
public interface ToolContext {
  /** The session that the agent belongs to. */
  SessionInfo session();

  /** The id of this call. */
  String callId();

  /** The agent's working folder. */
  Path cwd();

  /**
   * A path as the model wrote it, made absolute. Links and {@code ..} are left for the gates to
   * follow.
   */
  Path resolve(String path);

  /**
   * False if a deny or ask rule covers the file. A tool that walks folders must leave those out.
   */
  boolean mayRead(Path file);

  /** False if a deny rule or a limit forbids changing the file. */
  boolean mayWrite(Path file);

  /** A fresh path for output that is too long for the context. Agents may read it unasked. */
  Path newOutputFile() throws IOException;

  /** A folder for lock files, which this user's Deputy processes share. */
  Path lockFolder() throws IOException;
}
