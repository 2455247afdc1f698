package dev.deputy;

import dev.deputy.base.DeputyException;
import dev.deputy.definition.Budget;
import dev.deputy.event.Approver;
import dev.deputy.session.SessionConfig;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one session has of its own. Anything not set comes from the {@link DeputyBuilder}. A resumed
 * session keeps its folder and limits.
 */
public final class SessionOptions {
  final SessionConfig config = new SessionConfig();
  @Nullable String id;

  /** The UUID of a new session or a copy, in place of a random one. */
  public SessionOptions id(String uuid) {
    id = uuid;
    return this;
  }

  /**
   * Anything of yours, such as the user. Events, approvals and tools get it as {@code
   * session().value()}.
   */
  public SessionOptions value(Object value) {
    config.value = value;
    return this;
  }

  public SessionOptions approver(Approver approver) {
    config.approver = approver;
    return this;
  }

  /** Lets each approval wait for {@link Session#answer}, in place of the builder's approver. */
  public SessionOptions answerLater() {
    config.answersLater = true;
    return this;
  }

  /**
   * The folder that its agents work in. Agents, skills, instructions and settings still come from
   * the project, whose other files are then outside it.
   */
  public SessionOptions folder(Path folder) {
    config.cwd = folder;
    return this;
  }

  public SessionOptions addFolder(Path folder) {
    config.addedFolders.add(folder);
    return this;
  }

  public SessionOptions allow(String... rules) {
    config.allow.addAll(List.of(rules));
    return this;
  }

  public SessionOptions deny(String... rules) {
    config.deny.addAll(List.of(rules));
    return this;
  }

  public SessionOptions permissionMode(PermissionMode mode) {
    config.mode = mode;
    return this;
  }

  /** What the session may spend in its whole life, subagents included. */
  public SessionOptions budget(Budget budget) {
    config.budget = budget;
    return this;
  }

  /** The most replies that the main agent may give to one prompt. */
  public SessionOptions maxTurns(int turns) {
    if (turns < 1) {
      throw new DeputyException("The turn limit must be at least 1.");
    }
    config.maxTurns = turns;
    return this;
  }
}
