package dev.deputy.loop;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.journal.Entry;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Ways to change a history that a service has refused. A refusal seldom says which part is at
 * fault, so each is tried in turn, and only the one that is accepted goes into the journal.
 */
final class HistoryRepairs {
  /**
   * A changed history.
   *
   * @param what tells the user what was done
   */
  record Repair(String what, List<Message> messages) {}

  private static final Pattern BLAMES_CONTENT =
      Pattern.compile(
          "(?i)content.?(filter|policy|management|exists risk|moderation)|inappropriate|sensitive|inspection|flagged|unsafe|敏感|invalid.?(prompt|character|unicode|utf)|surrogate|string too long|declined|firewall|<html");

  private final List<Message> messages;
  private final String cause;

  HistoryRepairs(List<Message> messages, ModelException refusal) {
    this.messages = messages;
    this.cause = Text.line(DeputyException.describe(refusal), 300);
  }

  /**
   * From the least loss to the most.
   *
   * @param refusedBefore the blocks that an earlier run already failed on
   */
  List<Repair> afterRefusal(List<Block> refusedBefore) {
    int last = messages.size() - 1;
    Predicate<Block> picture = Block.Image.class::isInstance;
    List<Repair> repairs = new ArrayList<>();
    repairs.add(withhold("earlier pictures", picture, 0, last));
    repairs.add(withhold("a picture", picture, last, last + 1));
    if (distinct(repairs).size() == 2) {
      repairs.add(withhold("the pictures", picture, 0, last + 1));
    }
    if (!BLAMES_CONTENT.matcher(cause).find()) {
      repairs.add(
          new Repair(
              "earlier reasoning is left out",
              messages.stream().map(Message::withoutOpaque).toList()));
    } else {
      List<Block> results =
          messages.getLast().results().stream()
              .flatMap(result -> result.content().stream())
              .toList();
      repairs.add(withhold("a tool's result", results::contains, last, last + 1));
    }
    repairs.add(withhold("what was sent before", refusedBefore::contains, last, last + 1));
    return distinct(repairs);
  }

  /** For a message that is too long by itself: its longest texts go into files. */
  List<Repair> afterOverflow(int fittingTokens, Function<String, Path> save) {
    Map<String, Path> files = new HashMap<>();
    List<Repair> repairs = new ArrayList<>();
    for (int tokens :
        List.of(Math.max(500, fittingTokens / 4), Math.max(500, fittingTokens / 16))) {
      repairs.add(
          change(
              "the model gets the two ends of the longest text, and the rest in a file",
              block ->
                  block instanceof Block.Words(String text) && Text.tokens(text) > tokens
                      ? new Block.Words(
                          Text.endsInTokens(text, tokens)
                              + "\n[This text is too long for your window. All of it is in "
                              + files.computeIfAbsent(text, save)
                              + ". Read the rest in parts, or say that you have not.]")
                      : block,
              0,
              messages.size()));
    }
    return distinct(repairs);
  }

  private Repair withhold(String what, Predicate<Block> blamed, int from, int to) {
    var note =
        new Block.Words(
            "[Left out here: "
                + what
                + ", which the model's service refused ("
                + cause
                + "). Go on without it, and say so in your answer.]");
    return change(
        "it goes on without " + what, block -> blamed.test(block) ? note : block, from, to);
  }

  private Repair change(String what, UnaryOperator<Block> change, int from, int to) {
    List<Message> changed = new ArrayList<>(messages);
    changed.subList(from, to).replaceAll(message -> message.replacing(change));
    return new Repair(what, changed);
  }

  private List<Repair> distinct(List<Repair> repairs) {
    return repairs.stream().filter(repair -> !repair.messages.equals(messages)).distinct().toList();
  }

  List<Entry.Rewrite> rewrites(List<Message> accepted) {
    return IntStream.range(0, messages.size())
        .filter(index -> !messages.get(index).equals(accepted.get(index)))
        .mapToObj(index -> new Entry.Rewrite(index, accepted.get(index)))
        .toList();
  }
}
