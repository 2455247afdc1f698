package dev.deputy.event;

import java.util.SequencedMap;

/**
 * What fills an agent's context window.
 *
 * @param parts estimated tokens by what they are for, in the order that the model reads them
 */
public record ContextUse(int window, SequencedMap<String, Long> parts) {
  public long used() {
    return parts.values().stream().mapToLong(Long::longValue).sum();
  }
}
