package dev.deputy.permission;

import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.settings.SavedRules;
import dev.deputy.settings.Settings;
import dev.deputy.stored.Draft;
import dev.deputy.tool.ToolNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A session's allow, ask and deny rules. Approvals add to the allow rules while it runs. */
public final class Rules {
  private static final String APPROVED = "approved in this session";

  private final List<Rule> allow;
  private final List<Rule> ask;
  private final List<Rule> deny = new CopyOnWriteArrayList<>();
  private final Rule.Anchors anchors;
  private final boolean managedOnly;

  public Rules(Settings settings, Path cwd, @Nullable Path home) {
    allow = new CopyOnWriteArrayList<>();
    ask = new ArrayList<>();
    anchors = new Rule.Anchors(cwd, cwd, home);
    managedOnly = settings.allowsOnlyManagedRules();
    for (Settings.Layer layer : settings.layers()) {
      if (managedOnly && layer.source() != SettingSource.MANAGED) {
        continue;
      }
      Map.of("allow", allow, "ask", ask, "deny", deny)
          .forEach(
              (kind, rules) -> {
                boolean restricts = !kind.equals("allow");
                // Started in a subfolder, a project's restrictions still mean what they mean at its
                // root.
                boolean above =
                    restricts
                        && !layer.base().equals(cwd)
                        && (layer.source() == SettingSource.PROJECT
                            || layer.source() == SettingSource.LOCAL);
                for (Path from : above ? List.of(cwd, layer.base()) : List.of(cwd)) {
                  Json.texts(layer.values().path("permissions").path(kind)).stream()
                      .flatMap(Rules::separate)
                      .forEach(
                          text ->
                              rules.add(
                                  new Rule(
                                      text,
                                      layer.origin(),
                                      new Rule.Anchors(from, layer.base(), home),
                                      restricts)));
                }
              });
    }
  }

  private Rules(Rules shared, List<Rule> denials) {
    allow = shared.allow;
    ask = shared.ask;
    anchors = shared.anchors;
    managedOnly = shared.managedOnly;
    deny.addAll(shared.deny);
    deny.addAll(denials);
  }

  /** These rules as they are now, with an agent's own deny rules. */
  public Rules denying(List<Rule> denials) {
    return denials.isEmpty() ? this : new Rules(this, denials);
  }

  /** People put several rules in one string. */
  private static Stream<String> separate(String text) {
    List<String> parts = ToolNames.split(text);
    return parts.size() > 1
            && parts.stream().allMatch(part -> part.matches("(?s)[\\w*-]+(\\(.*\\))?"))
        ? parts.stream()
        : Stream.of(text);
  }

  /** Denies these for the rest of the session. */
  public void forbid(List<String> texts, String origin) {
    texts.forEach(text -> deny.add(new Rule(text, origin, anchors, true)));
  }

  /** Allow rules from text; none if policy allows only its own. */
  public List<Rule> grants(List<String> texts, String origin) {
    return managedOnly
        ? List.of()
        : texts.stream().map(text -> new Rule(text, origin, anchors, false)).toList();
  }

  /** Allows these for the rest of the session. */
  public void grant(List<String> texts) {
    allow.addAll(grants(texts, APPROVED));
  }

  /** Takes back an allow rule, unless it comes from the settings. Says whether there was one. */
  public boolean revoke(String text) {
    return allow.removeIf(
        rule ->
            rule.text().equals(text)
                && List.of(APPROVED, SavedRules.ORIGIN).contains(rule.origin()));
  }

  public Rule.Anchors anchors() {
    return anchors;
  }

  public List<Rule> allow() {
    return allow;
  }

  public List<Rule> ask() {
    return ask;
  }

  public List<Rule> deny() {
    return deny;
  }

  /** Whether every use of the tool is denied, so that it is not offered. */
  public boolean hides(String tool) {
    return deny.stream().anyMatch(rule -> rule.isBare() && rule.names(tool));
  }

  /** A file in a draft is a copy of the checkout's, and as restricted. */
  private static Collection<Path> withOriginals(Collection<Path> paths) {
    List<Path> all = new ArrayList<>(paths);
    for (Path path : paths) {
      if (path.toString().contains(Draft.FOLDER)) {
        all.add(
            Path.of(
                path.toString().replaceFirst("/" + Pattern.quote(Draft.FOLDER) + "/[^/]+/", "/")));
      }
    }
    return all;
  }

  /** The first of these deny or ask rules that catches any part of the call. */
  static @Nullable Rule catching(List<Rule> rules, Action action) {
    for (RequiredAccess need : action.needs()) {
      Rule rule =
          need instanceof RequiredAccess.Touch touch
              ? blocking(rules, touch.spellings(), touch.writes())
              : null;
      if (rule != null) {
        return rule;
      }
      for (Rule candidate : rules) {
        if ((candidate.isBare() || !(need instanceof RequiredAccess.Touch))
            && (!candidate.isBare() || candidate.names(action.tool()))
            && candidate.matches(action.tool(), action.input(), need)) {
          return candidate;
        }
      }
    }
    return null;
  }

  /**
   * As in gitignore: within one source the last match wins, and nothing reopens a blocked folder.
   */
  static @Nullable Rule blocking(List<Rule> rules, Collection<Path> spellings, boolean writes) {
    for (Path spelling : rules.isEmpty() ? List.<Path>of() : withOriginals(spellings)) {
      for (Path path = spelling; path != null; path = path.getParent()) {
        Rule blocker = null;
        for (Rule rule : rules) {
          // A bare rule takes its own tool away; it does not forbid every path to all others.
          if (rule.isBare() || !rule.speaksFor(writes) || !rule.namesPath(path)) {
            continue;
          }
          if (blocker == null && !rule.isHole()) {
            blocker = rule;
          } else if (blocker != null && rule.isHole() && rule.origin().equals(blocker.origin())) {
            blocker = null;
          }
        }
        if (blocker != null) {
          return blocker;
        }
      }
    }
    return null;
  }
}
