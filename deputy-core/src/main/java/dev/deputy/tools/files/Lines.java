package dev.deputy.tools.files;

import java.io.IOException;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/** Counts and skips lines without decoding them. */
final class Lines {
  private static final long LOW_BITS = 0x7F7F7F7F7F7F7F7FL;
  private static final long BREAKS = 0x0A0A0A0A0A0A0A0AL;

  private Lines() {}

  /** The line feeds in a range, eight bytes at a time. */
  static int count(byte[] bytes, int from, int to) {
    long[] words = new long[Math.min(512, (to - from) / 8)];
    LongBuffer source =
        ByteBuffer.wrap(bytes, from, to - from)
            .slice()
            .order(ByteOrder.nativeOrder())
            .asLongBuffer();
    int count = 0;
    while (source.hasRemaining()) {
      int size = Math.min(words.length, source.remaining());
      source.get(words, 0, size);
      for (int i = 0; i < size; i++) {
        long zeroed = words[i] ^ BREAKS;
        count +=
            (int)
                (((~(((zeroed & LOW_BITS) + LOW_BITS) | zeroed | LOW_BITS) >>> 7)
                        * 0x0101010101010101L)
                    >>> 56);
      }
    }
    for (int i = to - (to - from) % 8; i < to; i++) {
      count += bytes[i] == '\n' ? 1 : 0;
    }
    return count;
  }

  /**
   * Moves past whole blocks that end before this line begins, and gives how many line feeds they
   * held.
   */
  static long skipTowards(long line, PushbackInputStream in) throws IOException {
    byte[] block = new byte[FileSearch.BLOCK];
    long skipped = 0;
    while (!Thread.currentThread().isInterrupted()) {
      int size = in.readNBytes(block, 0, block.length);
      int breaks = count(block, 0, size);
      if (size < block.length || breaks == 0 || skipped + breaks >= line - 1) {
        in.unread(block, 0, size);
        break;
      }
      skipped += breaks;
    }
    return skipped;
  }
}
