package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Catalog;
import dev.deputy.model.Block;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * {@code @agent-name} in a prompt. The model writes the brief; if it forgets, the runtime starts
 * the agent anyway.
 */
final class Mentions {
  private static final Pattern MENTION =
      Pattern.compile("(?<![\\w@])@(?:\"([^\"]+) \\(agent\\)\"|agent-(?=(\\S.{0,300})))");

  private Mentions() {}

  /** The agents that a prompt names. A name that is not known throws. */
  static List<AgentDefinition> in(String prompt, Catalog catalog) {
    if (!prompt.contains("@")) {
      return List.of();
    }
    return MENTION
        .matcher(prompt)
        .results()
        .map(
            found ->
                catalog.get(
                    found.group(1) != null
                        ? found.group(1)
                        : nameAtStartOf(found.group(2), catalog)))
        .distinct()
        .toList();
  }

  /** Names may hold spaces and Chinese has none after them, so the longest known name is taken. */
  private static String nameAtStartOf(String text, Catalog catalog) {
    return catalog.winners().keySet().stream()
        .filter(
            name ->
                text.regionMatches(true, 0, name, 0, name.length())
                    && !text.substring(name.length()).matches("[\\p{IsLatin}\\d_-].*"))
        .max(Comparator.comparingInt(String::length))
        .orElse(text.split("[\\s,.;!?，。]", -1)[0]);
  }

  /** Starts each mentioned agent that this run has not, and says whether there was one. */
  static boolean startForgotten(Agent main) throws InterruptedException {
    boolean started = false;
    for (Map.Entry<String, String> mention : List.copyOf(main.children.mentioned.entrySet())) {
      main.children.mentioned.remove(mention.getKey());
      if (!main.read(transcript -> transcript.run().delegatedTo.contains(mention.getKey()))
          && mayStart(main, mention.getKey(), mention.getValue())) {
        main.children.start(
            new Children.Order(
                mention.getKey(),
                "the user's request",
                mention.getValue(),
                new Resolver.Call(null, null, null, true, false, false),
                Disk.randomId(),
                Children.Delivery.MAIL));
        started = true;
      }
    }
    return started;
  }

  /**
   * A mention is no way round a guard: it meets the gates as the call that the model should have
   * made.
   */
  private static boolean mayStart(Agent main, String name, String prompt)
      throws InterruptedException {
    var call =
        new Block.Call(
            Disk.randomId(),
            "Agent",
            Json.object(
                "subagent_type", name, "description", "the user's request", "prompt", prompt));
    String refusal =
        main.interrupter.run(
            () ->
                requireNonNullElse(
                    new Gates(main, new CallContext(main, call.id()), true).refusal(call), ""));
    if (!refusal.isEmpty()) {
      main.notice("The agent " + name + " did not run. " + refusal);
    }
    return refusal.isEmpty();
  }
}
