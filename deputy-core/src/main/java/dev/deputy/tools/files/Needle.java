package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.IntUnaryOperator;

/**
 * A run of bytes that every matching line holds, found without looking at most bytes: any
 * occurrence covers one of the pairs that are sampled.
 */
final class Needle {
  private static final byte[] EXACT = table(b -> b);
  private static final byte[] ANY_CASE = table(b -> b >= 'A' && b <= 'Z' ? b | 0x20 : b);

  /** A byte outside ASCII may be part of another script's digit. */
  private static final byte[] DIGITS = table(b -> (b >= '0' && b <= '9') || b >= 0x80 ? '0' : ' ');

  private final byte[] fold;
  private final byte[] bytes;
  private final boolean[] pairs = new boolean[64 * 64];

  private Needle(String text, byte[] fold) {
    this.fold = fold;
    bytes = text.getBytes(UTF_8);

    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = fold[bytes[i] & 0xFF];
      if (i > 0) {
        pairs[(bytes[i - 1] & 63) << 6 | (bytes[i] & 63)] = true;
      }
    }
  }

  static Needle of(String text, boolean ignoreCase) {
    return new Needle(text, ignoreCase ? ANY_CASE : EXACT);
  }

  static Needle digits(int count) {
    return new Needle("0".repeat(count), DIGITS);
  }

  private static byte[] table(IntUnaryOperator mapping) {
    byte[] table = new byte[256];
    for (int b = 0; b < table.length; b++) {
      table[b] = (byte) mapping.applyAsInt(b);
    }
    return table;
  }

  int length() {
    return bytes.length;
  }

  /** Where it next starts; the end if nowhere. */
  int find(byte[] text, int from, int end) {
    byte[] folded = fold;
    boolean[] known = pairs;
    int stride = bytes.length - 1;
    if (stride == 0) {
      return scan(text, from, end, end);
    }
    for (int at = from + stride; at < end; at += stride) {
      if (known[(folded[text[at - 1] & 0xFF] & 63) << 6 | (folded[text[at] & 0xFF] & 63)]) {
        int start = scan(text, at - stride, at, end);
        if (start < end) {
          return start;
        }
      }
    }
    return end;
  }

  /** Tries each start in a range. */
  private int scan(byte[] text, int from, int to, int end) {
    byte[] folded = fold;
    byte[] wanted = bytes;
    for (int start = from; start < Math.min(to, end - wanted.length + 1); start++) {
      int same = 0;
      while (same < wanted.length && folded[text[start + same] & 0xFF] == wanted[same]) {
        same++;
      }
      if (same == wanted.length) {
        return start;
      }
    }
    return end;
  }
}
