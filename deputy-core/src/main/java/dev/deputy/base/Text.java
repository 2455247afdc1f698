package dev.deputy.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** Measuring, cutting and showing text. */
public final class Text {

  private static final Pattern LINE_SPACE = Pattern.compile("[\\s\\u0085\\u2028\\u2029]+");

  private Text() {}

  /** A name without its letter case and separators, so that spellings of it compare equal. */
  public static String key(String name) {
    return name.strip().replace("-", "").replace("_", "").replace(" ", "").toLowerCase(Locale.ROOT);
  }

  /** Estimates tokens without a tokenizer: four ASCII characters or one Chinese character each. */
  public static int tokens(String text) {
    long quarters = 0;
    for (int i = 0; i < text.length(); i++) {
      quarters += quarters(text.charAt(i));
    }
    return (int) ((quarters + 3) / 4);
  }

  /** The longest start of the text that fits this many tokens. */
  public static String firstTokens(String text, long tokens) {
    long left = tokens * 4;
    int end = 0;
    while (end < text.length() && (left -= quarters(text.charAt(end))) >= 0) {
      end++;
    }
    return first(text, end);
  }

  private static int quarters(char c) {
    return c < 0x80 ? 1 : c < 0x2E80 ? 3 : 4;
  }

  /** The start of the text, never ending in half a surrogate pair. */
  public static String first(String text, int chars) {
    if (text.length() <= chars) {
      return text;
    }
    return text.substring(
        0, chars > 0 && Character.isHighSurrogate(text.charAt(chars - 1)) ? chars - 1 : chars);
  }

  /** Cuts the middle out of a long text, and says so. */
  public static String ends(String text, int chars) {
    if (text.length() <= chars) {
      return text;
    }
    int tail = text.length() - chars / 2;
    if (tail < text.length() && Character.isLowSurrogate(text.charAt(tail))) {
      tail++;
    }
    return first(text, chars / 2)
        + "\n["
        + (text.length() - chars)
        + " characters left out]\n"
        + text.substring(tail);
  }

  /** As {@link #ends}, for a limit in tokens. */
  public static String endsInTokens(String text, long tokens) {
    return ends(
        text, (int) Math.min(text.length(), tokens * text.length() / Math.max(1, tokens(text))));
  }

  /** The text on one short line. */
  public static String line(String text, int chars) {
    String line = LINE_SPACE.matcher(first(text.strip(), chars * 4)).replaceAll(" ");
    return line.length() <= chars ? line : first(line, chars - 1) + "…";
  }

  /**
   * Makes control and direction characters visible, so that a terminal shows them instead of
   * obeying.
   */
  public static String visible(String text) {
    var shown = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean direction = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
      if (c == '\n' || c == '\t' || !(direction || Character.isISOControl(c))) {
        shown.append(c);
      } else if (c != '\r' || !text.startsWith("\n", i + 1)) {
        shown.append(
            c < 0x20 ? String.valueOf((char) (0x2400 + c)) : "<U+%04X>".formatted((int) c));
      }
    }
    return shown.toString();
  }

  /** A count with its noun, as in "1 file" and "2,048 files". */
  public static String count(long number, String noun) {
    return grouped(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String grouped(long number) {
    var digits = new StringBuilder(Long.toString(number));
    for (int at = digits.length() - 3; at > (number < 0 ? 1 : 0); at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  public static String dollars(double amount) {
    return "$"
        + BigDecimal.valueOf(amount)
            .setScale(amount < 1 ? 4 : 2, RoundingMode.HALF_UP)
            .toPlainString();
  }

  public static String sha256(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A text that ships inside Deputy's jar, beside the given class. */
  public static String resource(Class<?> owner, String name) {
    try (InputStream in = requireNonNull(owner.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
