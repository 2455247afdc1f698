package dev.deputy.model;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One turn of a conversation. Tool results are blocks of a user message, ahead of its words. */
public record Message(Role role, List<Block> blocks) {
  /** Who speaks. */
  public enum Role {
    USER,
    ASSISTANT
  }

  public Message {
    blocks = List.copyOf(blocks);
  }

  public static Message user(String text) {
    return new Message(Role.USER, List.of(new Block.Words(text)));
  }

  public String text() {
    return Block.textOf(blocks);
  }

  public List<Block.Call> calls() {
    return only(Block.Call.class, blocks.stream());
  }

  public List<Block.Result> results() {
    return only(Block.Result.class, blocks.stream());
  }

  /** Its pictures, also those inside results. */
  public List<Block.Image> pictures() {
    return only(
        Block.Image.class,
        blocks.stream()
            .flatMap(
                block ->
                    block instanceof Block.Result result
                        ? result.content().stream()
                        : Stream.of(block)));
  }

  /** A copy with each block changed, also those inside results. */
  public Message replacing(UnaryOperator<Block> change) {
    return new Message(
        role,
        blocks.stream()
            .map(
                block ->
                    block instanceof Block.Result result
                        ? new Block.Result(
                            result.callId(),
                            result.content().stream().map(change).toList(),
                            result.error())
                        : change.apply(block))
            .toList());
  }

  /** A copy without reasoning and signatures. */
  public Message withoutOpaque() {
    return new Message(
        role, blocks.stream().filter(block -> !(block instanceof Block.Opaque)).toList());
  }

  private static <B extends Block> List<B> only(Class<B> kind, Stream<Block> blocks) {
    return blocks.filter(kind::isInstance).map(kind::cast).toList();
  }
}
