package dev.deputy.tools.delegation;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Catalog;
import dev.deputy.model.Block;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Events;
import dev.deputy.ports.SpawnRequest;
import dev.deputy.ports.Subagents;
import dev.deputy.resolve.Overrides;
import dev.deputy.util.Quoting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * {@code @agent-name} in a prompt. The model writes the brief; if it forgets, the runtime starts
 * the agent anyway.
 */
public final class Mentions {
  private static final String DESCRIPTION = "the user's request";
  private static final Pattern MENTION =
      Pattern.compile(
          "(?<![\\w@/])@(?!agent-[\\w.-]++/)(?:\"([^\"]+) \\(agent\\)\"|agent-(?=(\\S.{0,300})))");

  private static final Pattern QUESTION = Pattern.compile("@(agent-|\")[^.!。！\\n?？]{0,300}[?？]");
  private static final Pattern FILE =
      Pattern.compile("(?<![\\w@/])@(?:\"([^\"\\n\\x00]{1,300})\"|([^\\s，。、？！@\\x00]{1,300}))");
  private static final int MAX_FILES = 10;

  private final AgentLog log;
  private final Events events;
  private final Calls calls;
  private final Subagents subagents;

  /** The agents that the user named, each with the prompt that named it. */
  private final Map<String, String> pending = new ConcurrentHashMap<>();

  public Mentions(AgentLog log, Events events, Calls calls, Subagents subagents) {
    this.log = log;
    this.events = events;
    this.calls = calls;
    this.subagents = subagents;
  }

  /** The agents that a prompt names. A name that is not known throws. */
  public static List<String> in(String prompt, Catalog catalog) {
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
        .map(AgentDefinition::name)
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

  public void add(String agent, String prompt) {
    // "What does @agent-x do?" may be a question about it, which only the model can tell.
    if (!QUESTION.matcher(prompt).find()) {
      pending.put(agent, prompt);
    }
    log.note(
        "mention",
        "The user named the agent "
            + agent
            + ". Delegate this request to it with the Agent tool, unless they only ask about it.");
  }

  /**
   * The files that a text names with {@code @}, each from the first of these folders that has it.
   */
  public static List<Path> filesIn(String text, Host host, List<Path> folders) {
    return !text.contains("@")
        ? List.of()
        : FILE.matcher(text)
            .results()
            .map(
                found ->
                    found.group(1) != null
                        ? found.group(1)
                        : found.group(2).replaceFirst("[.,;:!?)`*]+$", ""))
            .flatMap(
                name ->
                    folders.stream()
                        .map(folder -> host.resolve(folder, name))
                        .filter(Files::isRegularFile)
                        .limit(1))
            .distinct()
            .limit(MAX_FILES)
            .toList();
  }

  /**
   * Each file as Read gives it. One that the gates would not pass unasked stays a name.
   *
   * @param heading goes before each, with %s for its path
   */
  public String attach(List<Path> files, String heading) throws InterruptedException {
    var text = new StringBuilder();
    for (Path file : files) {
      Calls.Admission read =
          calls.admit(
              new Block.Call(Disk.randomId(), "Read", Json.object("file_path", file)),
              Calls.Asking.NOBODY);
      if (read.refusal() == null) {
        text.append("\n\n")
            .append(heading.formatted(file))
            .append('\n')
            .append(Quoting.escape(read.run().result().text()));
      }
    }
    return text.toString();
  }

  public void clear() {
    pending.clear();
  }

  /** Starts each mentioned agent that this run has not, and says whether there was one. */
  public boolean startForgotten() throws InterruptedException {
    boolean started = false;
    for (String agent : List.copyOf(pending.keySet())) {
      String prompt = pending.remove(agent);
      if (prompt != null
          && !log.read(transcript -> transcript.run().delegatedTo.contains(agent))
          && passesGates(agent, prompt)) {
        subagents.start(
            new SpawnRequest(
                agent,
                DESCRIPTION,
                prompt,
                Overrides.asked(null, null, true, false),
                Disk.randomId(),
                SpawnRequest.Reporting.MAIL,
                null));
        started = true;
      }
    }
    return started;
  }

  /**
   * A mention is no way round a guard: it meets the gates as the call that the model should have
   * made.
   */
  private boolean passesGates(String agent, String prompt) throws InterruptedException {
    var call =
        new Block.Call(
            Disk.randomId(),
            "Agent",
            Json.object("subagent_type", agent, "description", DESCRIPTION, "prompt", prompt));
    String refusal = calls.admit(call, Calls.Asking.USER).refusal();
    if (refusal != null) {
      events.notice("The agent " + agent + " did not run. " + refusal);
    }
    return refusal == null;
  }
}
