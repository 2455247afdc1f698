package dev.deputy.documents;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.spi.Sheets;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDateTime;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.poi.ss.usermodel.BuiltinFormats;
import org.apache.poi.ss.usermodel.DataFormatter;
import org.apache.poi.ss.usermodel.DateUtil;
import org.apache.poi.ss.util.CellReference;
import org.jspecify.annotations.Nullable;

/**
 * What a number format says of a stored value: that it is a date, a code, a percentage, or an
 * amount of something. It never rounds.
 */
final class CellFormat {
  private static final Pattern LITERAL =
      Pattern.compile(
          "\"([^\"]*)\"|\\\\(.)|\\[\\$([^-\\]]*)[^\\]]*]|[_*].|\\[[^\\]]*]|(\\p{Sc}|[^\\x00-\\x7F])");
  private static final Set<Integer> LOCAL_CURRENCIES = Set.of(5, 6, 7, 8, 42, 44);
  private static final double LAST_DAY = 2_958_465;

  private enum Meaning {
    AMOUNT,
    PERCENT,
    CODE,
    DATE,
    DURATION
  }

  private final String format;
  private final Meaning meaning;
  private final String unit;
  private final boolean from1904;

  /** With a null format, the built-in one of this id. */
  CellFormat(int id, @Nullable String own, boolean from1904) {
    this.from1904 = from1904;
    format =
        requireNonNullElse(own, requireNonNullElse(BuiltinFormats.getBuiltinFormat(id), "General"));
    String first = format.split(";(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)", -1)[0];
    String bare =
        LITERAL.matcher(first).replaceAll("").replaceAll("(?i)general|standard|G/|E[+-]", "#");
    String words =
        LITERAL
            .matcher(first)
            .results()
            .map(
                found ->
                    Stream.of(found.group(1), found.group(2), found.group(3), found.group(4))
                        .filter(Objects::nonNull)
                        .collect(joining()))
            .collect(joining())
            .replaceAll("[\\h()+-]+", " ")
            .strip();
    boolean eastAsianDate = own == null && ((id >= 27 && id <= 36) || (id >= 50 && id <= 58));
    meaning =
        first.matches("(?i).*\\[(h+|m+|s+)].*")
            ? Meaning.DURATION
            : eastAsianDate || bare.matches("(?i)[^#?]*[ymdhs][^#?]*")
                ? Meaning.DATE
                : bare.contains("%")
                    ? Meaning.PERCENT
                    : bare.matches("00[0 /-]*") || first.matches("\"[^\"\\p{Sc}]*[/-]\"[0#]+.*")
                        ? Meaning.CODE
                        : Meaning.AMOUNT;
    // A format that shows thousands names a unit that the stored value does not have.
    boolean scaled =
        bare.matches(".*[0#],+\\s*") || first.matches(".*(!\\.|\\\\\\.|\"\\.\")[0#].*");
    unit =
        own == null && LOCAL_CURRENCIES.contains(id)
            ? "¤"
            : scaled ? "" : !words.isEmpty() ? words : bare.replaceAll("[^\\p{L}]", "");
  }

  Sheets.Cell cell(double value) {
    String note = format.matches(";;;?") ? "hidden by its format" : "";
    if (meaning == Meaning.DURATION) {
      long seconds = Math.round(Math.abs(value) * 86_400);
      return Sheets.Cell.of(
          "%s%d:%02d:%02d"
              .formatted(value < 0 ? "-" : "", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }
    if (meaning == Meaning.DATE && value >= 0 && value <= LAST_DAY) {
      LocalDateTime moment = DateUtil.getLocalDateTime(value, from1904, true);
      return value < 1 ? Sheets.Cell.of(moment.toLocalTime().toString()) : date(moment.toString());
    }
    if (meaning == Meaning.CODE && value == Math.rint(value)) {
      return Sheets.Cell.of(
          new DataFormatter(Locale.ROOT).formatRawCellContents(value, -1, format));
    }
    return new Sheets.Cell(
        meaning == Meaning.PERCENT
            ? percent(value)
            : plain(value) + (unit.isEmpty() ? "" : " " + unit),
        Sheets.Kind.NUMBER,
        false,
        note);
  }

  static Sheets.Cell date(String iso) {
    return Sheets.Cell.of(
        iso.replaceFirst("(\\.\\d+)?Z?$", "").replaceFirst("T00:00(:00)?$", "").replace('T', ' '),
        Sheets.Kind.DATE);
  }

  static String percent(double value) {
    return new BigDecimal(plain(value)).movePointRight(2).toPlainString() + "%";
  }

  /** With the fifteen digits that a spreadsheet keeps. */
  static String plain(double value) {
    return value == (int) value
        ? Integer.toString((int) value)
        : BigDecimal.valueOf(value).round(new MathContext(15)).stripTrailingZeros().toPlainString();
  }

  /** A formula's cell, which is a sum if it adds up a stretch of its own column. */
  static Sheets.Cell withFormula(Sheets.Cell cell, String formula, int column) {
    if (cell.text().isEmpty() || cell.kind() != Sheets.Kind.NUMBER || !formula.contains("SU")) {
      return cell;
    }
    String letters = CellReference.convertNumToColString(column);
    return formula
            .replaceAll("[$.]|\\[(?=\\.)|(?<=\\d)]|^of:=", "")
            .matches("(SUM\\(|SUBTOTAL\\(\\d+[,;])" + letters + "\\d+:" + letters + "\\d+\\)")
        ? new Sheets.Cell(cell.text(), Sheets.Kind.SUM, cell.struck(), cell.note())
        : cell;
  }
}
