package dev.deputy.event;

import org.jspecify.annotations.Nullable;

/**
 * One agent of a session's tree.
 *
 * @param id unique in the session; the main agent's is {@value #MAIN}
 * @param name its definition's name
 * @param parent the id of the agent that started it
 * @param callId the call that started it, if a model did
 * @param depth 0 for the main agent
 * @param description its task in a few words
 */
public record AgentInfo(
    String id,
    String name,
    @Nullable String parent,
    @Nullable String callId,
    int depth,
    String description,
    @Nullable String color) {
  public static final String MAIN = "main";

  public boolean isMain() {
    return parent == null;
  }
}
