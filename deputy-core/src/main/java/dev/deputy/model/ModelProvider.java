package dev.deputy.model;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A source of model replies. One instance serves many agents at once. */
public interface ModelProvider extends AutoCloseable {
  /**
   * Makes one attempt; Deputy does the retries. It must end soon after its thread is interrupted.
   *
   * @param onText receives the reply's words as they arrive
   */
  Reply complete(ModelRequest request, Consumer<String> onText)
      throws ModelException, InterruptedException;

  /** The model's context window in tokens. */
  default int contextWindow(String model) {
    return 128_000;
  }

  /** The prices for a prompt of this size, or null if they are not known. */
  default @Nullable Prices prices(String model, long promptTokens) {
    return null;
  }

  @Override
  default void close() {}
}
