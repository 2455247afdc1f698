package dev.deputy.ports;

import dev.deputy.base.Disk;
import dev.deputy.resolve.Overrides;
import dev.deputy.skill.Skill;
import org.jspecify.annotations.Nullable;

/**
 * A request for a subagent.
 *
 * @param type an agent's name, or {@link #FORK}
 * @param skill the skill that is its task, if one is
 */
public record SpawnRequest(
    String type,
    String description,
    String prompt,
    Overrides overrides,
    String callId,
    Reporting reporting,
    @Nullable Skill skill) {
  public static final String FORK = "fork";

  /** Where the report goes. */
  public enum Reporting {
    /** To the call as its result, or by mail if the agent runs in the background. */
    CALL,
    MAIL,
    /** To the program that started the agent. The parent never hears of it. */
    PROGRAM,
    /** As for a program, but a batch or a worker keeps its own record of what is unfinished. */
    BATCH;

    public boolean reachesParent() {
      return this == CALL || this == MAIL;
    }
  }

  /** With no call behind it. */
  public static SpawnRequest of(String type, String task, Reporting reporting) {
    return new SpawnRequest(
        type,
        task,
        task,
        reporting.reachesParent() ? Overrides.NONE : Overrides.FOREGROUND,
        Disk.randomId(),
        reporting,
        null);
  }
}
