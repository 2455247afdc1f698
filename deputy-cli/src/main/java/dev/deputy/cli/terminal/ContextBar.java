package dev.deputy.cli.terminal;

import dev.deputy.base.Text;
import dev.deputy.event.ContextUse;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;

/**
 * {@code /context}: a bar of what fills the window. Each part has its own pattern, so it reads
 * without colour.
 */
final class ContextBar {
  private static final String PATTERNS = "▚▞▓▒▄█";
  private static final List<Integer> COLORS = List.of(4, 6, 5, 3, 2, 208);

  private ContextBar() {}

  static List<AttributedString> of(ContextUse context, long keptOut, int width) {
    int cells = Math.min(width, 100);
    var bar = new AttributedStringBuilder();
    List<AttributedString> legend = new ArrayList<>();
    context
        .parts()
        .forEach(
            (name, tokens) -> {
              String pattern = String.valueOf(PATTERNS.charAt(legend.size() % PATTERNS.length()));
              AttributedStyle style =
                  Styled.PLAIN.foreground(COLORS.get(legend.size() % COLORS.size()));
              bar.append(
                  pattern.repeat((int) Math.ceilDiv(tokens * cells, context.window())), style);
              legend.add(
                  Styled.join(
                      Styled.of(pattern + " ", style),
                      Styled.padded(Styled.of(name, Styled.PLAIN), 22),
                      Styled.of(Text.grouped(tokens), Styled.PLAIN)));
            });
    bar.append("·".repeat(Math.max(0, cells - bar.length())), Styled.DIM);
    return Stream.of(
            List.of(
                Styled.of(
                    "About "
                        + Text.grouped(context.used())
                        + " of "
                        + Text.grouped(context.window())
                        + " tokens",
                    Styled.BOLD),
                bar.subSequence(0, cells)),
            legend,
            List.of(
                Styled.of(
                    "Subagents kept about " + Text.grouped(keptOut) + " tokens out.", Styled.GOOD)))
        .flatMap(List::stream)
        .toList();
  }
}
