package dev.deputy.provider;

import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A provider that the embedding program made. The settings may override its window and prices. */
record SuppliedBackend(ModelProvider provider, ProviderConfig config) implements Backend {
  @Override
  public Reply complete(ModelRequest request, Consumer<String> onText, Consumer<Usage> onWaste)
      throws ModelException, InterruptedException {
    var streamed = new AtomicInteger();
    try {
      Reply reply =
          provider.complete(
              request,
              text -> {
                streamed.addAndGet(Text.tokens(text));
                onText.accept(text);
              });
      return new Reply(
          reply.blocks(),
          reply.stop(),
          priced(request, reply.usage(), () -> Block.tokens(reply.blocks())));
    } catch (ModelException | InterruptedException e) {
      if (streamed.get() > 0) {
        onWaste.accept(priced(request, Usage.NONE, streamed::get));
      }
      throw e;
    }
  }

  @Override
  public int contextWindow(String model) {
    return config.contextWindow() > 0 ? config.contextWindow() : provider.contextWindow(model);
  }

  @Override
  public @Nullable Prices prices(String model, long promptTokens) {
    Prices set = config.prices(model);
    return set != null ? set : provider.prices(model, promptTokens);
  }
}
