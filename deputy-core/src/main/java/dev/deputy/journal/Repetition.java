package dev.deputy.journal;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Notices a run that goes round in circles: turns whose calls and results it has had just before.
 * Any new result starts the count again, so long work is never affected.
 */
public final class Repetition {
  /** The longest cycle that is noticed, in turns. */
  private static final int MEMORY = 12;

  // What one repeated turn weighs. Waiting for something else looks the same, so it gets most room.
  private static final int FAILED = 20;
  private static final int SUCCEEDED = 10;
  private static final int WAITED = 1;
  private static final int WARN_AT = 80;
  private static final int STOP_AT = 200;

  /** A call that succeeds after this long has waited for something. */
  private static final long WAIT_MILLIS = 5000;

  private static final Pattern WAITS = Pattern.compile("(^|[;&|(\\n]|\\bdo )\\s*(sleep|wait)\\b");

  /** What differs each time that the same test fails. */
  private static final Pattern TIMING =
      Pattern.compile(
          "\\d[\\d.,]{0,12} ?(ms|s|secs?|seconds)\\b|\\d\\d:\\d\\d:[\\d.,]+|0x\\p{XDigit}{6,}");

  /** Deputy's own ids and counts, which differ between results that are otherwise the same. */
  private static final Pattern INCIDENTAL =
      Pattern.compile("(?<=/|Id: a|_id: [ab])[0-9a-f]{12}|\\| tokens: .*");

  private final List<Integer> recent = new ArrayList<>();
  private int weight;
  private int turns;
  private int turnsSinceWait = MEMORY;

  void addTurn(List<Block.Call> calls, List<Block.Result> results, long millis) {
    int fingerprint = 0;
    for (int i = 0; i < calls.size(); i++) {
      fingerprint += 31 * fingerprint(calls.get(i)) + fingerprint(results.get(i));
    }
    boolean failed = results.stream().allMatch(Block.Result::error);
    boolean waited =
        (!failed && millis >= WAIT_MILLIS)
            || calls.stream()
                .anyMatch(call -> WAITS.matcher(Json.text(call.input(), "command")).find());
    turnsSinceWait = waited ? 0 : turnsSinceWait + 1;
    int earlier = recent.lastIndexOf(fingerprint);
    if (earlier >= 0) {
      boolean cycleWaits = turnsSinceWait < recent.size() - earlier;
      weight += cycleWaits ? WAITED : failed ? FAILED : SUCCEEDED;
      turns++;
    } else {
      reset();
    }
    recent.add(fingerprint);
    if (recent.size() > MEMORY) {
      recent.removeFirst();
    }
  }

  private static int fingerprint(Block.Call call) {
    int input = call.input().isObject() ? 0 : call.input().hashCode();
    for (var member : call.input().properties()) {
      input +=
          member.getKey().equals("description")
              ? 0
              : 31 * member.getKey().hashCode() ^ member.getValue().hashCode();
    }
    return 31 * call.name().hashCode() + input;
  }

  private static int fingerprint(Block.Result result) {
    int hash = 0;
    for (Block block : result.content()) {
      if (block instanceof Block.Words(String words)) {
        String text = result.error() ? TIMING.matcher(words).replaceAll("") : words;
        int tail = Math.max(0, text.length() - 300);
        hash =
            31 * hash
                + text.substring(0, tail).hashCode()
                + INCIDENTAL.matcher(text.substring(tail)).replaceAll("").hashCode();
      } else {
        hash = 31 * hash + block.hashCode();
      }
    }
    return hash;
  }

  /** Something new has come. A run that has been told to stop stays stopped. */
  void reset() {
    if (!isStuck()) {
      weight = 0;
      turns = 0;
    }
  }

  /** How many turns in a row have repeated an earlier one. */
  public int turns() {
    return turns;
  }

  public boolean needsWarning() {
    return weight >= WARN_AT;
  }

  public boolean isStuck() {
    return weight >= STOP_AT;
  }
}
