package dev.deputy.session;

import static java.util.Objects.requireNonNull;

import dev.deputy.context.Briefing;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.loop.AgentLoop;
import dev.deputy.loop.Compaction;
import dev.deputy.loop.Dispatcher;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.Model;
import dev.deputy.ports.Subagents;
import dev.deputy.ports.User;
import dev.deputy.tools.Toolbox;
import dev.deputy.tools.delegation.Mentions;
import dev.deputy.tools.delegation.Reports;
import dev.deputy.tools.shell.BackgroundCommands;
import dev.deputy.tools.shell.ShellSession;
import dev.deputy.tools.skill.Skills;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node of a session's tree. Only the owner thread changes its run and its children. */
final class Agent {
  /** The classes that do its work. Each has only the ports that it uses. */
  record Parts(
      Model model,
      Hooks hooks,
      User user,
      Toolbox toolbox,
      ShellSession shell,
      BackgroundCommands background,
      Skills skills,
      Briefing briefing,
      Mentions mentions,
      Reports reports,
      Subagents subagents,
      Compaction compaction,
      Dispatcher dispatcher,
      AgentLoop loop) {}

  final AgentInfo info;
  final @Nullable Agent parent;
  final JournalLog log;
  final LiveScope scope;
  final Account account;
  final AgentEvents events;

  /** Those that are running or queued, by id. */
  final Map<String, Agent> children = new ConcurrentHashMap<>();

  volatile @Nullable Run run;
  private @Nullable Parts parts;

  Agent(
      @Nullable Agent parent,
      JournalLog log,
      LiveScope scope,
      Account account,
      AgentEvents events) {
    this.info = scope.info();
    this.parent = parent;
    this.log = log;
    this.scope = scope;
    this.account = account;
    this.events = events;
  }

  void install(Parts wired) {
    parts = wired;
  }

  Parts parts() {
    return requireNonNull(parts);
  }

  Stream<Agent> descendants() {
    return children.values().stream()
        .flatMap(child -> Stream.concat(Stream.of(child), child.descendants()));
  }

  /**
   * The running agent below this one that has this id, or alone has this name. Others are out of
   * reach: they may have more rights.
   */
  Optional<Agent> descendant(String idOrName) {
    List<Agent> found =
        descendants()
            .filter(agent -> agent.info.id().equals(idOrName) || agent.info.name().equals(idOrName))
            .toList();
    return found.size() == 1 ? Optional.of(found.getFirst()) : Optional.empty();
  }

  /** The report of a child of this agent, as mail. */
  Entry.Mail reportFrom(Agent child, Outcome outcome) {
    return parts().reports().mail(child.info, child.scope.spec(), outcome);
  }
}
