package dev.deputy.model;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request failed. Its kind tells the caller what may help. */
public final class ModelException extends Exception {
  private static final long serialVersionUID = 1;

  /** What may help. */
  public enum Kind {
    /** Trying again later. */
    TRANSIENT,
    /** Everyone on this provider waiting. */
    RATE_LIMITED,
    /** A shorter history. */
    TOO_LONG,
    /** Dropping thinking blocks that no longer fit their prefix. */
    STALE_THINKING,
    /** Nothing but another request. */
    FATAL,
    /** One more try: the reply began, and then made no progress. */
    STALLED
  }

  /** The words of each service for an account that cannot pay. The numbers are GLM's codes. */
  private static final String EMPTY_ACCOUNT =
      "insufficient.(quota|balance|credit|funds)|credit.balance|exceeded_current_quota|billing_hard_limit|arrearage|余额不足|欠费|[( ](1113|1304|1308|1309|1310)[,)]";

  private static final String OVERFLOW =
      "(prompt|input) (is )?too long|context[ _](length|size|window|limit)|maximum (model|context|prompt|allowed input)|too many (input )?tokens"
          + "|range of input length|model token limit|exceeds max length|input token count|reduce the length of|request_too_large|[( ]1261[,)]";

  private final Kind kind;
  private final int status;
  private final @Nullable Duration retryAfter;

  public ModelException(Kind kind, String message) {
    this(kind, message, 0, null);
  }

  public ModelException(Kind kind, String message, int status, @Nullable Duration retryAfter) {
    super(message);
    this.kind = kind;
    this.status = status;
    this.retryAfter = retryAfter;
  }

  /**
   * Classifies an error by its HTTP status (0 inside a stream) and by the words that servers use.
   */
  public static ModelException of(int status, String message, @Nullable Duration retryAfter) {
    String words = message.toLowerCase(Locale.ROOT);
    Kind kind;
    if (isEmptyAccount(status, words, retryAfter)) {
      return new ModelException(
          Kind.FATAL,
          message
              + " The account is out of credit or past its limit. Add credit, or use another model.",
          status,
          null);
    } else if (status == 429 || (status == 0 && mentions(words, "rate.limit"))) {
      kind = Kind.RATE_LIMITED;
    } else if (words.contains("tool_use_failed")) {
      kind = Kind.TRANSIENT; // Groq's word for a sloppy call, which another try may get right
    } else if (words.contains("requires more system memory")) {
      return new ModelException(
          Kind.FATAL,
          message + ". Set OLLAMA_CONTEXT_LENGTH lower, or use a smaller model.",
          status,
          null);
    } else if (status == 413
        || (mentions(words, OVERFLOW) && !mentions(words, "context (deadline|cancel)"))) {
      kind = Kind.TOO_LONG;
    } else if (status == 400
        && words.contains("thinking")
        && mentions(words, "signature|prefix|cannot be modified")) {
      kind = Kind.STALE_THINKING;
    } else if (status == 0) {
      kind =
          mentions(words, "invalid_(request|prompt|image)|authentication|permission_error|billing")
              ? Kind.FATAL
              : Kind.TRANSIENT;
    } else {
      kind =
          status == 408
                  || status == 409
                  || (status >= 500
                      && status != 501
                      && !mentions(words, "image input|support (image|vision)"))
              ? Kind.TRANSIENT
              : Kind.FATAL;
    }
    return new ModelException(kind, message, status, retryAfter);
  }

  /** Qwen uses OpenAI's code for an empty account also for its limit of tokens a minute. */
  private static boolean isEmptyAccount(int status, String words, @Nullable Duration retryAfter) {
    return status == 402
        || (mentions(words, EMPTY_ACCOUNT) && !mentions(words, "allocated quota|#token-limit"))
        || (status == 429 && retryAfter == null && mentions(words, "spend(ing)? (cap|limit)"));
  }

  /** Whether the service refused something in the request, so that a changed one may pass. */
  public boolean isRefusedRequest() {
    String words = String.valueOf(getMessage()).toLowerCase(Locale.ROOT);
    // OpenRouter answers 404 to a picture for a model that cannot see, and llama.cpp 500.
    return kind == Kind.FATAL
        && (status == 400
            || status == 422
            || (status == 403 && mentions(words, "flagged|moderation|firewall|<html"))
            || (status != 401 && mentions(words, "image")))
        && !isEmptyAccount(status, words, retryAfter);
  }

  private static boolean mentions(String words, String regex) {
    return Pattern.compile(regex).matcher(words).find();
  }

  public Kind kind() {
    return kind;
  }

  /** The HTTP status, or 0 if there was none. */
  public int status() {
    return status;
  }

  public @Nullable Duration retryAfter() {
    return retryAfter;
  }
}
