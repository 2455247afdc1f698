package dev.deputy.session;

import dev.deputy.event.AgentInfo;
import dev.deputy.resolve.RunSpec;

/** Makes a subagent with all its parts. It starts nothing. */
interface AgentFactory {
  Agent create(Agent parent, AgentInfo info, RunSpec spec, JournalLog log);
}
