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
  private boolean typed;

  Menu(Supplier<List<AttributedString>> heading, List<String> options) {
    this.heading = heading;
    this.options = options;
  }

  int chosen() {
    return chosen;
  }

  void move(int steps) {
    typed = false;
    chosen = Math.floorMod(chosen + steps, options.size());
  }

  /**
   * Moves to an option, and says whether that settles it. In a longer list, a digit may be the
   * start of a number.
   */
  boolean pick(int index) {
    int continued = (chosen + 1) * 10 + index;
    chosen =
        typed && continued < options.size()
            ? continued
            : index >= 0 && index < options.size() ? index : chosen;
    typed = true;
    return chosen == index && options.size() <= SHOWN;
  }

  List<AttributedString> lines(int width, int height, boolean listening) {
    int first = Math.clamp(chosen - SHOWN / 2, 0, Math.max(0, options.size() - SHOWN));
    List<AttributedString> lines = new ArrayList<>(heading.get());
    for (int i = first; i < Math.min(options.size(), first + SHOWN); i++) {
      AttributedString option =
          Styled.of(
              (i == chosen ? "❯ " : "  ") + (i + 1) + ". " + options.get(i).replace('\n', ' '),
              i == chosen ? Styled.ACCENT : Styled.PLAIN);
      lines.addAll(
          i == chosen ? Styled.wrap(option, width).stream().limit(6).toList() : List.of(option));
    }
    lines.add(
        Styled.of(
            !listening
                ? "…"
                : "↑ ↓ Enter, or a number · Esc backs out"
                    + (options.size() > SHOWN ? " · " + options.size() + " in all" : ""),
            Styled.DIM));
    return lines.subList(Math.max(0, lines.size() - height), lines.size());
  }
}
