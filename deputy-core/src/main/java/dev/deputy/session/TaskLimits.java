package dev.deputy.session;

import dev.deputy.definition.AgentDefinition;
import dev.deputy.journal.Entry;
import dev.deputy.provider.ModelRef;
import dev.deputy.settings.ProjectLimits;
import dev.deputy.tool.PermissionMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that an {@link AgentTask} inherits from its session, as plain data.
 *
 * @param parent the main agent, whose guards and write scope bind the task
 * @param machine what the user's and the organisation's settings restrict where it was described
 * @param words what the user wrote of the task. The rest, such as a batch's row, is data
 * @param inputModified when its file last changed; else 0
 * @param pool names the spending that counts against its budget, if other tasks share that
 * @param trace its place in a trace
 */
record TaskLimits(
    Entry.RunLimits limits,
    PermissionMode mode,
    List<String> allow,
    AgentDefinition parent,
    ModelRef parentModel,
    List<ProjectLimits.Given> machine,
    String words,
    long inputModified,
    @Nullable String pool,
    @Nullable String trace) {}
