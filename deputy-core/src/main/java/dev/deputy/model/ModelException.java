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
    /** Nothing that Deputy can do. */
    FATAL
  }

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
    if (status == 429) {
      kind =
          mentions(words, "insufficient_quota|spend (cap|limit)") && retryAfter == null
              ? Kind.FATAL
              : Kind.RATE_LIMITED;
    } else if (status == 413
        || mentions(
            words,
            "(prompt|input) is too long|context[ _](length|size|window|limit)|maximum (model|context)|too many (input )?tokens")) {
      kind = Kind.TOO_LONG;
    } else if (status == 400
        && words.contains("thinking")
        && mentions(words, "signature|prefix|cannot be modified")) {
      kind = Kind.STALE_THINKING;
    } else if (status == 0) {
      kind =
          words.contains("rate_limit")
              ? Kind.RATE_LIMITED
              : mentions(words, "invalid_request|authentication|permission_error|billing")
                  ? Kind.FATAL
                  : Kind.TRANSIENT;
    } else {
      kind =
          status == 408 || status == 409 || (status >= 500 && status != 501)
              ? Kind.TRANSIENT
              : Kind.FATAL;
    }
    return new ModelException(kind, message, status, retryAfter);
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
