package dev.deputy.ports;

import dev.deputy.hook.Hook;
import dev.deputy.model.Effort;
import dev.deputy.permission.Rule;
import dev.deputy.provider.ModelRef;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the skills that one agent has loaded add to its rules, hooks, folders and requests. */
public final class SkillEffects {
  public final List<Rule> grants = new CopyOnWriteArrayList<>();
  public final List<Rule> denials = new CopyOnWriteArrayList<>();
  public final Set<Hook> hooks = new CopyOnWriteArraySet<>();

  /** The skills' folders and the files that they mention, which the agent may read unasked. */
  public final Set<Path> folders = ConcurrentHashMap.newKeySet();

  /** What its turns are sent with in place of its own; null for no change. */
  public volatile @Nullable ModelRef model;

  public volatile @Nullable Effort effort;
  private final @Nullable SkillEffects parent;
  private final List<Rule> parentsGrantsAtStart;

  public SkillEffects(@Nullable SkillEffects parent) {
    this.parent = parent;
    this.parentsGrantsAtStart = parent == null ? List.of() : parent.grantsInForce();
  }

  /** Its own hooks, and its ancestors' guards. */
  public Stream<Hook> hooksInForce() {
    return parent == null
        ? hooks.stream()
        : Stream.concat(hooks.stream(), parent.hooksInForce().filter(Hook::isGuard));
  }

  /** Its own grants, and those that its parent had when it started and still has. */
  public List<Rule> grantsInForce() {
    return Stream.concat(
            grants.stream(),
            parent == null
                ? Stream.empty()
                : parent.grantsInForce().stream().filter(parentsGrantsAtStart::contains))
        .toList();
  }

  /** Hooks and folders last for the agent's life, and the rest for one run. */
  public void endRun() {
    grants.clear();
    denials.clear();
    model = null;
    effort = null;
  }
}
