package dev.deputy.provider;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.ToolSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Fits requests to what one model takes, and learns that from its service's refusals. */
final class Adjustments {
  /** The members that a request can do without. */
  private static final List<String> OPTIONAL =
      List.of(
          "stream_options",
          "enable_thinking",
          "cache_control",
          "prompt_cache_key",
          "include",
          "store",
          "thinking");

  /** The keywords that every service takes in a tool's schema. */
  private static final Set<String> BASIC_KEYWORDS =
      Set.of("type", "description", "properties", "required", "items", "enum");

  private static final int SHORTEST_REPLY = 1024;

  private final ModelRef model;
  private final Host host;
  private final Consumer<String> notices;
  private final Set<Effort> refusedEfforts = ConcurrentHashMap.newKeySet();
  private final Set<String> omitted = ConcurrentHashMap.newKeySet();
  private final Set<String> refusedSchemas = ConcurrentHashMap.newKeySet();
  private volatile int longestReply = 64_000;
  private volatile boolean replyLimitRefused;
  private volatile boolean reasoningContent;
  private volatile boolean userAfterToolRefused;

  Adjustments(ModelRef model, ProviderConfig config, Consumer<String> notices) {
    this.model = model;
    this.host = config.host();
    this.notices = notices;
    omitted.addAll(Json.texts(config.get("omit")));
  }

  ModelRequest fit(ModelRequest request, ModelFacts facts, boolean presumesEffort) {
    return new ModelRequest(
        request.agent(),
        request.model(),
        request.system(),
        refusedSchemas.isEmpty()
            ? request.tools()
            : request.tools().stream().map(this::declarable).toList(),
        facts.has(ModelFacts.Trait.PICTURES)
            ? request.messages()
            : withoutPictures(request.messages()),
        request.effort() == null && !facts.isKnown() && !presumesEffort
            ? null
            : effort(request.effort(), facts));
  }

  Protocol.Options options(ModelFacts facts, int window) {
    int usual =
        Math.min(
            Math.min(longestReply, facts.longestReply()), Math.max(SHORTEST_REPLY, window / 3));
    return new Protocol.Options(
        facts,
        window,
        replyLimitRefused ? usual : host.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS", usual, 1),
        reasoningContent || facts.has(ModelFacts.Trait.REASONING_CONTENT));
  }

  void trim(ObjectNode body) {
    body.remove(omitted);
    for (int at = userAfterToolRefused ? userAfterTool(body) : -1;
        at >= 0;
        at = userAfterTool(body)) {
      body.withArray("messages")
          .insert(at, Json.object("role", "assistant", "content", "I have the results."));
    }
    if (omitted.contains("cache_control")) {
      body.findParents("cache_control")
          .forEach(block -> ((ObjectNode) block).remove("cache_control"));
    }
  }

  private static int userAfterTool(ObjectNode body) {
    JsonNode messages = body.path("messages");
    return IntStream.range(1, messages.size())
        .filter(
            at ->
                Json.text(messages.path(at), "role").equals("user")
                    && Json.text(messages.path(at - 1), "role").equals("tool"))
        .findFirst()
        .orElse(-1);
  }

  /** The nearest level below the one wanted; above it only for a model that starts higher. */
  private @Nullable Effort effort(@Nullable Effort asked, ModelFacts facts) {
    Effort wanted = requireNonNullElse(asked, Effort.MEDIUM);
    List<Effort> levels =
        requireNonNullElse(facts.efforts(), List.of(Effort.values())).stream()
            .filter(level -> !refusedEfforts.contains(level))
            .toList();
    return levels.stream()
        .filter(offered -> offered.compareTo(wanted) <= 0)
        .max(Comparator.naturalOrder())
        .orElse(levels.isEmpty() || !refusedEfforts.isEmpty() ? null : levels.getFirst());
  }

  /** Tells the user if the service took the request with another effort than was wanted. */
  void accepted(ModelRequest asked, ModelRequest sent) {
    Effort wanted =
        asked.effort() == null && !refusedEfforts.isEmpty() ? Effort.MEDIUM : asked.effort();
    if (wanted != null && sent.effort() != wanted) {
      notices.accept(
          model
              + " does not take the effort "
              + Json.name(wanted)
              + ", so it is sent "
              + (sent.effort() == null ? "none" : Json.name(sent.effort()))
              + ".");
    }
  }

  /** A tool whose schema is refused takes any object, and its description holds the schema. */
  private ToolSpec declarable(ToolSpec tool) {
    return refusedSchemas.contains(tool.name())
        ? new ToolSpec(
            tool.name(),
            tool.description()
                + "\nIts input must fit this JSON Schema: "
                + Json.write(tool.schema()),
            Json.object("type", "object", "properties", Json.object()))
        : tool;
  }

  private static List<Message> withoutPictures(List<Message> messages) {
    var note = new Block.Words("[A picture is left out here: this model cannot see pictures.]");
    return messages.stream()
        .map(message -> message.replacing(block -> block instanceof Block.Image ? note : block))
        .toList();
  }

  /** Whether the refusal names something in this request that the next one will do without. */
  boolean learn(ModelException refusal, ModelRequest sent, ObjectNode body) {
    if (!refusal.isRefusedRequest()) {
      return false;
    }
    String words = DeputyException.describe(refusal).toLowerCase(Locale.ROOT);
    if (words.contains("reasoning_content")) {
      boolean lacking = body.findValues("reasoning_content").size() < sent.messages().size() / 2;
      boolean learnt =
          lacking && !mentions(words, "unsupported|not (permitted|allowed|supported)|extra");
      reasoningContent |= learnt;
      return learnt;
    }
    if (mentions(words, "role .?user.? after role .?tool") && userAfterTool(body) >= 0) {
      userAfterToolRefused = true;
      return true;
    }
    if (learnSchemas(words, sent.tools())) {
      return true;
    }
    if (mentions(words, "messages[.\\[]\\d|input\\[\\d|item")) {
      return words.contains("cache_control") && omit("cache_control", body);
    }
    if (sent.effort() != null
        && (mentions(words, "effort|output_config")
            || (mentions(words, "reasoning|think")
                && !body.has("thinking")
                && !body.has("enable_thinking")
                && !words.contains("include")))) {
      refusedEfforts.add(sent.effort());
      return true;
    }
    int limit = body.path("max_tokens").asInt(0);
    if (limit > SHORTEST_REPLY && mentions(words, "max_(output_)?tokens")) {
      longestReply = Integer.highestOneBit(limit - 1);
      replyLimitRefused = true;
      return true;
    }
    return OPTIONAL.stream()
        .anyMatch(member -> mentions(words, "\\b" + member + "\\b") && omit(member, body));
  }

  private boolean omit(String member, ObjectNode body) {
    boolean sent =
        member.equals("cache_control") ? body.findValue(member) != null : body.has(member);
    if (sent) {
      omitted.add(member);
    }
    return sent;
  }

  /** Blames the tool that the refusal names or numbers, else each one with an unusual schema. */
  private boolean learnSchemas(String words, List<ToolSpec> tools) {
    if (!mentions(
        words, "schema|function_?declarations|tools[.\\[]\\d|function\\.parameters|grammar")) {
      return false;
    }
    Matcher number = Pattern.compile("(?s).*(?:tools|declarations)[.\\[](\\d{1,4})").matcher(words);
    int index = number.find() ? Integer.parseInt(number.group(1)) : -1;
    List<ToolSpec> declared =
        tools.stream().filter(tool -> !tool.runsAtProvider() && !isBare(tool.schema())).toList();
    List<ToolSpec> blamed =
        declared.stream()
            .filter(
                tool ->
                    tools.indexOf(tool) == index
                        || mentions(
                            words,
                            "['\"`]"
                                + Pattern.quote(tool.name().toLowerCase(Locale.ROOT))
                                + "['\"`]"))
            .toList();
    if (blamed.isEmpty()) {
      blamed = declared.stream().filter(tool -> !isBasic(tool.schema())).toList();
    }
    for (ToolSpec tool : blamed) {
      refusedSchemas.add(tool.name());
      notices.accept(
          model + " refused the schema of " + tool.name() + ", so it is sent as a description.");
    }
    return !blamed.isEmpty();
  }

  private static boolean isBare(JsonNode schema) {
    return schema.size() <= 2 && schema.path("properties").isEmpty() && schema.has("properties");
  }

  private static boolean isBasic(JsonNode schema) {
    return BASIC_KEYWORDS.containsAll(schema.propertyNames())
        && schema.path("type").isString()
        && (schema.has("items")
            ? isBasic(schema.path("items"))
            : !Json.text(schema, "type").equals("array"))
        && schema.path("properties").properties().stream()
            .allMatch(
                property -> property.getKey().matches("\\w{1,64}") && isBasic(property.getValue()));
  }

  private static boolean mentions(String words, String regex) {
    return Pattern.compile(regex).matcher(words).find();
  }
}
