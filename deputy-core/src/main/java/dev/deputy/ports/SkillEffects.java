package dev.deputy.ports;

import dev.deputy.hook.Hook;
import dev.deputy.permission.Rule;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the skills that one agent has loaded add to its rules, hooks and folders. */
public final class SkillEffects {
  public final List<Rule> grants = new CopyOnWriteArrayList<>();
  public final List<Rule> denials = new CopyOnWriteArrayList<>();
  public final Set<Hook> hooks = new CopyOnWriteArraySet<>();

  /** The skills' folders, which the agent may read unasked. */
  public final Set<Path> folders = ConcurrentHashMap.newKeySet();

  private final @Nullable SkillEffects parent;

  public SkillEffects(@Nullable SkillEffects parent) {
    this.parent = parent;
  }

  /** Its own hooks, and its ancestors' guards. */
  public Stream<Hook> hooksInForce() {
    return parent == null
        ? hooks.stream()
        : Stream.concat(hooks.stream(), parent.hooksInForce().filter(Hook::isGuard));
  }

  /** Grants and denials last for one run; hooks and folders for the agent's life. */
  public void endRun() {
    grants.clear();
    denials.clear();
  }
}
