package dev.deputy.model;

import java.util.List;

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
    return blocks.stream()
        .filter(Block.Call.class::isInstance)
        .map(Block.Call.class::cast)
        .toList();
  }
}
