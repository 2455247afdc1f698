package dev.deputy.journal;

import static java.util.Objects.requireNonNull;

import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.Reply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The messages that a model is sent. They only grow, except when a summary replaces them. */
public final class History {
  private static final int LONG_TOKENS = 250_000;

  private final List<Message> messages = new ArrayList<>();
  private final Map<String, Block.Result> results = new HashMap<>();
  private List<Block.Call> open = List.of();

  /** The prompt size that the provider last reported, and the blocks added since. */
  private long measured;

  private int longTurns;

  private final List<Block> unmeasured = new ArrayList<>();

  public List<Message> messages() {
    return List.copyOf(messages);
  }

  /** The calls of the last reply that have no result yet. */
  public List<Block.Call> unanswered() {
    return open.stream().filter(call -> !results.containsKey(call.id())).toList();
  }

  /** The calls of the last reply, while any of them has no result. */
  public List<Block.Call> openCalls() {
    return open;
  }

  /** The history made valid for a fork: each call still open gets this text as its result. */
  public List<Message> closedWith(String placeholder) {
    List<Message> copy = new ArrayList<>(messages);
    if (!open.isEmpty()) {
      copy.add(
          new Message(
              Message.Role.USER,
              open.stream()
                  .<Block>map(
                      call ->
                          results.getOrDefault(
                              call.id(),
                              new Block.Result(
                                  call.id(), List.of(new Block.Words(placeholder)), false)))
                  .toList()));
    }
    return copy;
  }

  /** Whether that call's result is still here, and starts with this text. */
  public boolean holds(String callId, String text) {
    return messages.reversed().stream()
        .flatMap(message -> message.results().stream())
        .anyMatch(
            result ->
                result.callId().equals(callId)
                    && !result.content().isEmpty()
                    && result.content().getFirst().equals(new Block.Words(text)));
  }

  /** How many requests in a row have had a very long prompt. */
  public int longTurns() {
    return longTurns;
  }

  /** The provider's last count, plus an estimate of what came after it. */
  public long tokens() {
    return measured + Block.tokens(unmeasured);
  }

  void addUser(List<Block> blocks) {
    List<Block> all = new ArrayList<>();
    if (!messages.isEmpty() && messages.getLast().role() == Message.Role.USER) {
      all.addAll(messages.removeLast().blocks());
    }
    all.addAll(blocks);
    messages.add(new Message(Message.Role.USER, all));
    unmeasured.addAll(blocks);
  }

  /** A reply with neither words nor calls is left out, since providers reject an empty message. */
  void addReply(Reply reply) {
    var message = new Message(Message.Role.ASSISTANT, reply.blocks());
    open = message.calls();
    if (!open.isEmpty() || !message.text().isBlank()) {
      messages.add(message);
    }
    measured = reply.usage().total();
    longTurns = measured > LONG_TOKENS ? longTurns + 1 : 0;
    unmeasured.clear();
  }

  /** Results join the history together, in the order of their calls. Gives them then, else none. */
  List<Block.Result> addResult(Block.Result result) {
    results.put(result.callId(), result);
    if (results.size() < open.size()) {
      return List.of();
    }
    List<Block.Result> all =
        open.stream().map(call -> requireNonNull(results.get(call.id()))).toList();
    addUser(List.copyOf(all));
    results.clear();
    open = List.of();
    return all;
  }

  void replace(List<Message> replacement) {
    messages.clear();
    messages.addAll(replacement);
    measured = 0;
    longTurns = 0;
    unmeasured.clear();
    replacement.forEach(message -> unmeasured.addAll(message.blocks()));
  }

  void dropThinking() {
    messages.replaceAll(Message::withoutOpaque);
  }

  /** Gives the message that was there. */
  Message rewrite(int index, Message message) {
    return messages.set(index, message);
  }

  /** The blocks of a last message that no reply has followed, those inside results included. */
  List<Block> withoutReply() {
    return messages.isEmpty() || messages.getLast().role() == Message.Role.ASSISTANT
        ? List.of()
        : messages.getLast().blocks().stream()
            .flatMap(
                block ->
                    block instanceof Block.Result result
                        ? result.content().stream()
                        : Stream.of(block))
            .toList();
  }
}
