package dev.deputy.langchain4j;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.langchain4j.exception.HttpException;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.exception.RetriableException;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets agents run on a LangChain4j model. An agent that names {@code provider/default} gets the
 * model as it is configured; any other id is passed on as the model's name.
 *
 * @param window the model's context window in tokens, which LangChain4j does not know
 * @param perMillionTokens its prices, or null if they are not known
 */
public record LangChain4jProvider(
    StreamingChatModel model, int window, @Nullable Prices perMillionTokens)
    implements ModelProvider {
  private static final Duration SILENCE = Duration.ofMinutes(10);

  public LangChain4jProvider(StreamingChatModel model, int window) {
    this(model, window, null);
  }

  @Override
  public int contextWindow(String name) {
    return window;
  }

  @Override
  public @Nullable Prices prices(String name, long promptTokens) {
    return perMillionTokens;
  }

  @Override
  public Reply complete(ModelRequest request, Consumer<String> onText)
      throws ModelException, InterruptedException {
    var response = new CompletableFuture<ChatResponse>();
    var spoke = new AtomicBoolean();
    try {
      model.chat(
          Messages.request(request),
          new StreamingChatResponseHandler() {
            @Override
            public void onPartialResponse(String text) {
              spoke.set(true);
              if (!response.isDone()) {
                onText.accept(text);
              }
            }

            @Override
            public void onPartialResponse(PartialResponse partial, PartialResponseContext context) {
              if (response.isCancelled()) {
                context.streamingHandle().cancel();
              } else {
                onPartialResponse(partial.text());
              }
            }

            @Override
            public void onCompleteResponse(ChatResponse whole) {
              response.complete(whole);
            }

            @Override
            public void onError(Throwable fault) {
              response.completeExceptionally(fault);
            }
          });
      while (true) {
        try {
          return Messages.reply(response.get(SILENCE.toSeconds(), TimeUnit.SECONDS));
        } catch (TimeoutException e) {
          if (!spoke.getAndSet(false)) {
            throw new ModelException(
                ModelException.Kind.TRANSIENT,
                "the model has been silent for " + SILENCE.toMinutes() + " minutes");
          }
        }
      }
    } catch (ExecutionException e) {
      throw classify(requireNonNullElse(e.getCause(), e));
    } catch (RuntimeException e) {
      throw classify(e);
    } finally {
      response.cancel(false);
    }
  }

  private static ModelException classify(Throwable fault) {
    String message = DeputyException.describe(fault);
    List<Throwable> causes = Stream.iterate(fault, Objects::nonNull, Throwable::getCause).toList();
    int status =
        causes.stream()
            .filter(HttpException.class::isInstance)
            .mapToInt(http -> ((HttpException) http).statusCode())
            .findFirst()
            .orElse(
                fault instanceof RateLimitException
                    ? 429
                    : causes.stream()
                                .anyMatch(
                                    cause ->
                                        cause instanceof RetriableException
                                            || cause instanceof IOException)
                            || message.contains("overloaded")
                        ? 503
                        : 400);
    return ModelException.of(status, message, null);
  }
}
