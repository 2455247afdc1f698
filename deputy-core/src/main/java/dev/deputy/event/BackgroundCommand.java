package dev.deputy.event;

import java.nio.file.Path;

/**
 * A command that an agent has left running.
 *
 * @param output the file that it prints to
 */
public record BackgroundCommand(String id, AgentInfo agent, String command, Path output) {}
