package dev.deputy.permission;

import dev.deputy.process.ReadingIntent;
import dev.deputy.process.Script;
import dev.deputy.tool.Effect;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A call, broken into what it needs.
 *
 * @param script the parse of a shell command, else null
 * @param trees folders whose whole contents a command may print or move
 * @param redirected the files that a command's redirections write
 * @param doubtful the files that a command names, but whose content it may not want
 * @param folders where a command may run
 */
public record Action(
    String tool,
    JsonNode input,
    Effect effect,
    List<RequiredAccess> needs,
    @Nullable Script script,
    List<Path> trees,
    Set<Path> redirected,
    Set<RequiredAccess> doubtful,
    List<Path> folders) {
  public static Action of(String tool, JsonNode input, Effect effect, WorkingFolder workingFolder) {
    if (effect instanceof Effect.Runs runs) {
      return new CommandAccess(workingFolder).of(tool, input, runs);
    }
    RequiredAccess need =
        switch (effect) {
          case Effect.Reads reads -> workingFolder.touch(reads.path(), false);
          case Effect.Writes writes -> workingFolder.touch(writes.path(), true);
          case Effect.Harmless harmless -> new RequiredAccess.Use(harmless.subject(), true);
          case Effect.External external -> new RequiredAccess.Use(external.subject(), false);
          case Effect.Asks unused -> new RequiredAccess.Use("", false);
          case Effect.Runs unused -> new RequiredAccess.Use("", false);
        };
    return new Action(
        tool,
        input,
        effect,
        List.of(need),
        null,
        List.of(),
        Set.of(),
        Set.of(),
        List.of(workingFolder.cwd()));
  }

  /** Whether the call provably changes nothing, so that it is safe to repeat. */
  public boolean isReadOnly() {
    return effect instanceof Effect.External external
        ? external.readOnly()
        : needs.stream()
            .allMatch(
                need ->
                    switch (need) {
                      case RequiredAccess.Use unused -> true;
                      case RequiredAccess.Touch touch -> !touch.writes();
                      case RequiredAccess.Run run -> run.readOnly() || run.command().hidden();
                      case RequiredAccess.Unknown unused -> false;
                    });
  }

  /**
   * Whether one rule matches any part, as a hook's {@code if} asks. What does not parse matches.
   */
  public boolean isCaughtBy(Rule rule) {
    return (rule.names(tool) && isUnparsed())
        || needs.stream()
            .anyMatch(
                need -> (rule.names(tool) || !rule.isBare()) && rule.matches(tool, input, need));
  }

  /**
   * Whether it is a command line that is meant only to read, though only a sandbox can hold it to
   * that.
   */
  public boolean meansToRead() {
    return script != null
        && !isUnparsed()
        && script.redirects().stream().noneMatch(Script.Redirect::writes)
        && commands().allMatch(command -> command.hidden() || ReadingIntent.is(command));
  }

  /** Whether it may come across files that its text does not spell out. */
  public boolean ranges() {
    return !trees.isEmpty() || !doubtful.isEmpty() || !isReadOnly();
  }

  Stream<Script.Command> commands() {
    return script == null ? Stream.empty() : script.commands().stream();
  }

  /**
   * What rules must still judge when a sandbox hides the paths that they name: only the files that
   * it plainly prints.
   */
  Action withPathsHidden() {
    return new Action(
        tool,
        input,
        effect,
        needs.stream().filter(need -> !doubtful.contains(need)).toList(),
        script,
        List.of(),
        redirected,
        Set.of(),
        folders);
  }

  boolean isUnparsed() {
    return script != null && script.clarity() == Script.Clarity.UNPARSED;
  }

  /**
   * Rules that would allow calls like this one, for "always". None if no rule can say it narrowly.
   */
  public List<String> suggestedRules() {
    Set<String> rules = new LinkedHashSet<>();
    for (RequiredAccess need : needs) {
      if (need instanceof RequiredAccess.Unknown || effect instanceof Effect.Asks) {
        return List.of();
      }
      if (need instanceof RequiredAccess.Run run && !run.readOnly() && !run.command().hidden()) {
        List<Script.Word> words = run.command().words();
        boolean subcommand =
            words.size() > 1
                && run.command()
                    .program()
                    .matches("git|npm|pnpm|yarn|cargo|go|mvn|gradle|make|docker|gh")
                && words.get(1).source().matches("[a-z][a-z-]*");
        if (run.command().altered() || (!subcommand && run.command().source().contains("*"))) {
          return List.of();
        }
        rules.add(
            "Bash("
                + (subcommand
                    ? words.get(0).source() + " " + words.get(1).source() + " *"
                    : run.command().source())
                + ")");
      } else if (need instanceof RequiredAccess.Touch touch
          && (script == null || redirected.contains(touch.real()))) {
        rules.add(
            (touch.writes() ? "Edit(/" : "Read(/")
                + touch.real().toString().replaceAll("[*?\\[{\\\\]", "\\\\$0")
                + ")");
      } else if (need instanceof RequiredAccess.Use use && !use.harmless()) {
        rules.add(use.subject().isEmpty() ? tool : tool + "(" + use.subject() + ")");
      }
    }
    return List.copyOf(rules);
  }
}
