package dev.deputy.model;

import java.util.List;

/** A model's complete answer. */
public record Reply(List<Block> blocks, Stop stop, Usage usage) {
  /** Why the model stopped. */
  public enum Stop {
    /** It finished its turn, with or without calls. */
    END,
    /** The output limit or the window cut it off; it can go on. */
    CUT,
    /** It declined to answer. */
    REFUSED
  }

  public Reply {
    blocks = List.copyOf(blocks);
  }

  public String text() {
    return Block.textOf(blocks);
  }
}
