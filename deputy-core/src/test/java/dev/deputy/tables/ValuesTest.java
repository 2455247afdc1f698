package dev.deputy.tables;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbers and dates, against the JDK's own ways of writing them. */
class ValuesTest {
  @ParameterizedTest
  @ValueSource(strings = {"pl-PL", "zh-CN", "en-US", "de-DE", "fr-FR", "de-CH", "en-GB"})
  void whatALocaleWritesIsReadBack(String tag) {
    Locale locale = Locale.forLanguageTag(tag);
    var random = new Random(15);
    for (int i = 0; i < 2000; i++) {
      BigDecimal value = BigDecimal.valueOf(random.nextLong() >> random.nextInt(20, 63), 2);
      String written = java.text.NumberFormat.getCurrencyInstance(locale).format(value);
      LocalDate date = LocalDate.ofEpochDay(random.nextInt(30_000));
      Day day =
          Day.parse(
              date.format(
                  DateTimeFormatter.ofPattern(
                      List.of("d.M.uuuu", "uuuu/M/d", "uuuu-MM-dd", "dd.MM.uuuu").get(i % 4))));

      assertThat(Amount.parse(written))
          .as(written)
          .isNotNull()
          .extracting(Amount::value)
          .isEqualTo(value);
      assertThat(day.value().toLocalDate()).isEqualTo(date);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "FV/41",
        "1/10/2026",
        "00-950",
        "12 34",
        "1,2,3",
        "1.2E+11",
        "A1",
        "526-104-08-28",
        "10.0.0.1",
        "5 szt"
      })
  void otherDigitsAreNoAmount(String text) {
    assertThat(Amount.parse(text)).isNull();
  }

  @Test
  void noTextBreaksTheParsers() {
    var random = new Random(16);
    for (int i = 0; i < 50_000; i++) {
      String text =
          random
              .ints(random.nextInt(14), 0, 20)
              .mapToObj(at -> "0123456789.,-/ :(%€年".substring(at, at + 1))
              .collect(joining());

      assertThat(Amount.parse(text) == null || Day.parse(text) == null).as(text).isTrue();
    }
  }
}
