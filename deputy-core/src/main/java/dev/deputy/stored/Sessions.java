package dev.deputy.stored;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The kept sessions of every project. Reading needs no lock, so it also shows one that is running.
 */
public interface Sessions {
  /** Those that belong to this folder, or with null all; the newest first. */
  Stream<SessionSummary> list(@Nullable Path cwd);

  /**
   * The one whose id starts like this. It is for people's typing: never pass it a stranger's input.
   */
  SessionSummary find(String prefix);

  void remove(SessionSummary session);

  /** The tree of agents in a session's folder; empty if nothing has happened there. */
  Optional<AgentRecord> read(Path folder);

  /** What the agents in a session's folder changed, with paths shown from this working folder. */
  AgentChanges changes(Path folder, Path cwd);

  /** Hands over each step of one agent's journal. */
  void readSteps(Path journal, Consumer<Step> steps);
}
