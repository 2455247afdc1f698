package dev.deputy.base;

import org.jspecify.annotations.Nullable;

/**
 * The session that an event, a question or a call belongs to.
 *
 * @param value what the program attached to it, such as its user. It is never stored or sent
 */
public record SessionInfo(String id, @Nullable Object value) {}
