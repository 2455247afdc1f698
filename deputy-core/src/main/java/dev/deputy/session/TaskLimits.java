package dev.deputy.session;

import dev.deputy.definition.AgentDefinition;
import dev.deputy.journal.Entry;
import dev.deputy.provider.ModelRef;
import dev.deputy.tool.PermissionMode;
import java.util.List;

/**
 * All that an {@link AgentTask} inherits from its session, as plain data.
 *
 * @param parent the main agent, whose guards and write scope bind the task
 */
record TaskLimits(
    Entry.RunLimits limits,
    PermissionMode mode,
    List<String> allow,
    AgentDefinition parent,
    ModelRef parentModel) {}
