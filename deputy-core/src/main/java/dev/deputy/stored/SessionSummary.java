package dev.deputy.stored;

import java.nio.file.Path;
import java.time.Instant;

/**
 * A kept session.
 *
 * @param cwd the project that it belongs to
 * @param title its first prompt or task
 */
public record SessionSummary(String id, Path folder, Path cwd, Instant modified, String title) {}
