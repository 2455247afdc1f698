package dev.deputy.provider;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.Effort;
import dev.deputy.model.Prices;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rows of {@code models.tsv}. Only a row that is asked for is parsed. */
final class ModelCatalog {
  private static final String ROWS = Text.resource(ModelCatalog.class, "models.tsv");

  /** A Claude model inside an id such as {@code us.anthropic.claude-opus-4-5-20251101-v1:0}. */
  private static final Pattern CLAUDE =
      Pattern.compile("claude-[a-z]+-\\d{1,2}([-.]\\d{1,2})?(?!\\d)");

  private ModelCatalog() {}

  static Optional<ModelFacts> find(String provider, String id) {
    int start = ROWS.indexOf("\n" + provider + "\t" + id + "\t");
    return start < 0
        ? Optional.empty()
        : Optional.of(parse(ROWS.substring(start + 1, ROWS.indexOf('\n', start + 1))));
  }

  /** The Claude model that a cloud's or gateway's id stands for. */
  static Optional<ModelFacts> findClaude(String id) {
    return find(ModelRef.ANTHROPIC, plainClaudeName(id));
  }

  static String plainClaudeName(String id) {
    Matcher claude = CLAUDE.matcher(id);
    return claude.find() ? claude.group().replace('.', '-') : id;
  }

  static List<ModelFacts> all(String provider) {
    return ROWS.lines()
        .filter(row -> row.startsWith(provider + "\t"))
        .map(ModelCatalog::parse)
        .toList();
  }

  private static ModelFacts parse(String row) {
    String[] cells = row.split("\t", -1);
    NavigableMap<Long, Prices> prices = new TreeMap<>();
    for (String tier : cells[4].isEmpty() ? new String[0] : cells[4].split(";")) {
      int colon = tier.indexOf(':');
      String[] rates = tier.substring(colon + 1).split(",");
      prices.put(
          colon < 0 ? 0 : Long.parseLong(tier.substring(0, colon)),
          new Prices(
              Double.parseDouble(rates[0]),
              Double.parseDouble(rates[1]),
              Double.parseDouble(rates[2]),
              Double.parseDouble(rates[3])));
    }
    return new ModelFacts(
        cells[1],
        Integer.parseInt(cells[2]),
        Integer.parseInt(cells[3]),
        prices,
        constants(Effort.class, cells[5]),
        Set.copyOf(constants(ModelFacts.Trait.class, cells[6])));
  }

  private static <E> List<E> constants(Class<E> type, String cell) {
    List<E> constants = new ArrayList<>();
    for (String name : cell.isEmpty() ? new String[0] : cell.split(",")) {
      constants.add(requireNonNull(Json.constant(type, name), name));
    }
    return constants;
  }
}
