package dev.deputy.batchrun;

/**
 * Running one item. It is plain data, so any worker with the same project can do it.
 *
 * @param agentId names the run. Given again, the step goes on with that run instead of repeating it
 * @param inputModified when the item's file last changed, in milliseconds since 1970; 0 for a row
 */
public record BatchStep(String agent, String task, String agentId, long inputModified) {}
