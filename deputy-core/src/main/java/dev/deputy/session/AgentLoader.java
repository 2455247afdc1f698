package dev.deputy.session;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.project.Project;
import dev.deputy.resolve.LostGuardException;
import dev.deputy.resolve.Overrides;
import dev.deputy.resolve.Resolver;
import dev.deputy.resolve.RunSpec;
import java.nio.file.Files;

/** Resolves a child's spec, and rebuilds children from their journals. */
record AgentLoader(Project project, SessionState state, AgentFactory factory) {
  RunSpec resolve(Agent parent, AgentDefinition definition, boolean fork, Overrides overrides) {
    try {
      RunSpec spec =
          fork
              ? Resolver.fork(project, state.cwd, parent.scope.spec(), overrides)
              : Resolver.resolve(project, state.cwd, definition, parent.scope.spec(), overrides);
      spec.notices().forEach(parent.events::noticeOnce);
      return spec;
    } catch (LostGuardException e) {
      parent.events.noticeOnce(DeputyException.describe(e));
      throw e;
    }
  }

  JournalLog openLog(String id) {
    return new JournalLog(state.folder.openJournal(id, project.host.clock()), project::withoutKeys);
  }

  /** Its own limits are as they were, and its ancestors' as they are. */
  Agent load(Agent parent, String id) {
    if (!id.matches("a[0-9a-f]{12}") || !Files.exists(state.folder.journal(id))) {
      String running =
          parent
              .descendants()
              .map(agent -> agent.info.id() + " (" + agent.info.name() + ")")
              .collect(joining(", "));
      throw new DeputyException(
          "There is no agent with the id '"
              + id
              + "'. "
              + (running.isEmpty()
                  ? "None of yours is running."
                  : "Running: " + Text.line(running, 2000)));
    }
    return load(parent, openLog(id));
  }

  Agent load(Agent parent, JournalLog log) {
    Entry.Start start = log.read(Transcript::start);
    if (!parent.info.id().equals(start.info().parent())) {
      throw new DeputyException(
          "The agent "
              + start.info().id()
              + " is not yours. Only the agent that started it can resume it.");
    }
    Entry.Setup setup = log.read(Transcript::setup);
    Overrides overrides =
        Overrides.asked(
                null, setup == null ? null : setup.effort(), start.background(), start.worktree())
            .pinnedTo(setup == null ? null : setup.model())
            .planning(start.planning());
    return factory.create(
        parent, start.info(), resolve(parent, start.definition(), start.fork(), overrides), log);
  }
}
