package dev.deputy.cli.terminal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jline.utils.AttributedString;

/** Options under a heading that may keep changing. */
final class Menu {
  private static final int SHOWN = 9;

  private final Supplier<List<AttributedString>> heading;
  private final List<String> options;
  private int chosen;

  Menu(Supplier<List<AttributedString>> heading, List<String> options) {
    this.heading = heading;
    this.options = options;
  }

  int chosen() {
    return chosen;
  }

  void move(int steps) {
    chosen = Math.floorMod(chosen + steps, options.size());
  }

  boolean pick(int index) {
    chosen = index < options.size() ? index : chosen;
    return index < options.size();
  }

  List<AttributedString> lines(int height) {
    int first = Math.clamp(chosen - SHOWN / 2, 0, Math.max(0, options.size() - SHOWN));
    List<AttributedString> lines = new ArrayList<>(heading.get());
    for (int i = first; i < Math.min(options.size(), first + SHOWN); i++) {
      lines.add(
          Styled.of(
              (i == chosen ? "❯ " : "  ") + (i + 1) + ". " + options.get(i).replace('\n', ' '),
              i == chosen ? Styled.ACCENT : Styled.PLAIN));
    }
    lines.add(
        Styled.of(
            "↑ ↓ Enter, or a number · Esc backs out"
                + (options.size() > SHOWN ? " · " + options.size() + " in all" : ""),
            Styled.DIM));
    return lines.subList(Math.max(0, lines.size() - height), lines.size());
  }
}
