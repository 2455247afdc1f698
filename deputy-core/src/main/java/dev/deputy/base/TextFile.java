package dev.deputy.base;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file's text, and how to save it the same way again.
 *
 * @param text the content without its byte order mark
 * @param charset the encoding that it was read in
 * @param marked whether the file began with a byte order mark
 */
public record TextFile(String text, Charset charset, boolean marked) {
  private static final Pattern LABEL =
      Pattern.compile("(?i)<(?:\\?xml|meta)[^>]*?(?:encoding|charset)\\s*=\\s*[\"']?([\\w-]+)");
  private static final String MARK = "\uFEFF";

  /** The charset that a file starting with these bytes declares. */
  public static Charset charsetOf(byte[] start) {
    int mark = start.length < 2 ? 0 : (start[0] & 0xFF) << 8 | (start[1] & 0xFF);
    return mark == 0xFFFE ? UTF_16LE : mark == 0xFEFF ? UTF_16BE : UTF_8;
  }

  /** The encoding that a byte order mark, or the head of XML or HTML, declares; else null. */
  public static @Nullable Charset declared(byte[] bytes) {
    String start = new String(bytes, 0, Math.min(bytes.length, 1024), ISO_8859_1);
    if (!charsetOf(bytes).equals(UTF_8) || start.startsWith("\357\273\277")) {
      return charsetOf(bytes);
    }
    Matcher label = LABEL.matcher(start);
    Charset charset =
        start.stripLeading().startsWith("<") && label.find() ? labelled(label.group(1)) : null;
    return charset != null && charset.name().startsWith("UTF-16") ? null : charset;
  }

  /**
   * The encoding that a label stands for, or null. As in browsers, some stand for their larger
   * successors.
   */
  public static @Nullable Charset labelled(String label) {
    try {
      Charset charset = Charset.forName(label.strip());
      return Charset.forName(
          Map.of(
                  "GB2312",
                  "GB18030",
                  "GBK",
                  "GB18030",
                  "ISO-8859-1",
                  "windows-1252",
                  "US-ASCII",
                  "UTF-8")
              .getOrDefault(charset.name(), charset.name()));
    } catch (IllegalArgumentException unknown) {
      return null;
    }
  }

  public static TextFile read(Path file, long maxBytes) throws IOException {
    return read(file, maxBytes, null);
  }

  /** With no charset, it is UTF-8 unless a byte order mark says UTF-16. */
  public static TextFile read(Path file, long maxBytes, @Nullable Charset charset)
      throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    if (!attributes.isRegularFile()) {
      throw new IOException(file + " is not a regular file");
    }
    if (attributes.size() > maxBytes) {
      throw new IOException(file + " is over the limit of " + (maxBytes >> 20) + " MB. Split it.");
    }
    if (!Files.isReadable(file)) {
      throw new AccessDeniedException(file.toString());
    }
    try (var in = new FileInputStream(file.toFile())) {
      byte[] bytes = in.readAllBytes();
      return decode(bytes, charset == null ? charsetOf(bytes) : charset, file.toString());
    }
  }

  /** Bytes that are not valid in their encoding throw, naming their origin. */
  public static TextFile decode(byte[] bytes, String origin) throws IOException {
    return decode(bytes, charsetOf(bytes), origin);
  }

  private static TextFile decode(byte[] bytes, Charset charset, String origin) throws IOException {
    try {
      String text = new String(bytes, charset);
      // The strict decoder is far slower, so it runs only if something may be wrong.
      if (text.indexOf('\uFFFD') >= 0) {
        charset.newDecoder().decode(ByteBuffer.wrap(bytes));
      }
      return new TextFile(unmarked(text), charset, text.startsWith(MARK));
    } catch (CharacterCodingException e) {
      throw new IOException(origin + " is not " + charset + " text. Save it as UTF-8.", e);
    }
  }

  public static String unmarked(String text) {
    return text.startsWith(MARK) ? text.substring(1) : text;
  }

  /** New content as bytes, in this file's encoding. */
  public byte[] encode(String content) throws IOException {
    if (!charset.name().startsWith("UTF") && !charset.newEncoder().canEncode(content)) {
      throw new IOException(
          "The file is in "
              + charset
              + ", which has no "
              + content
                  .codePoints()
                  .mapToObj(Character::toString)
                  .filter(letter -> !charset.newEncoder().canEncode(letter))
                  .distinct()
                  .limit(10)
                  .collect(joining(" "))
              + ". Nothing was changed.");
    }
    return (marked ? MARK + unmarked(content) : content).getBytes(charset);
  }

  /** The fragment with the line endings that most lines of this file have. */
  public String withLineEndings(String fragment) {
    int balance = 0;
    for (int at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
      balance += at > 0 && text.charAt(at - 1) == '\r' ? 1 : -1;
    }
    return balance > 0 ? fragment.replace("\r\n", "\n").replace("\n", "\r\n") : fragment;
  }
}
