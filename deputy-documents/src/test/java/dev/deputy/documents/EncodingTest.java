package dev.deputy.documents;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text that is not UTF-8. */
class EncodingTest extends OfficeTest {
  private static final List<String> PAYERS =
      List.of(
          "ŚLUSARNIA WĄSIK",
          "ŹRÓDŁO SPA",
          "GĘSIARKA",
          "Piekarnia Żytko",
          "Michał Wiśniewski",
          "Paweł Zając",
          "Jan Nowak",
          "Urząd Skarbowy Kraków",
          "Anna Dąbrowska",
          "Małgorzata Woźniak");
  private static final List<String> CHINESE = List.of("青山茶行", "北京华信科技有限公司", "张伟", "办公用品", "银行手续费");

  private static String statement(List<String> payers, int rows, Random random) {
    return IntStream.range(0, rows)
        .mapToObj(
            row ->
                "02.10.2026;"
                    + payers.get(random.nextInt(payers.size()))
                    + ";FV "
                    + row
                    + "/10;"
                    + random.nextInt(9999)
                    + ",00\n")
        .collect(joining());
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1250", "ISO-8859-2", "IBM852", "GB18030", "UTF-16LE"})
  void aStatementReadsRightOrItsEncodingIsAmongTheChoices(String name) throws IOException {
    var random = new Random(7);
    for (int i = 0; i < 200; i++) {
      String text =
          (name.startsWith("GB") ? "日期;户名\n" : "Data;Nadawca;Tytuł;Kwota\n")
              + statement(name.startsWith("GB") ? CHINESE : PAYERS, 1 + i % 50, random);
      byte[] bytes = text.getBytes(Charset.forName(name));

      assertThat(new DocumentReader().encodings(Files.write(bench.path("a.csv"), bytes)))
          .as(text)
          .anyMatch(charset -> new String(bytes, charset).equals(text));
    }
  }

  @Test
  void anUnclearFileShowsItsChoicesAndIsEditedInTheChosenOne() throws Exception {
    Path file = Files.writeString(bench.path("a.csv"), "Wąsik;1\n", Charset.forName("ISO-8859-2"));

    List<ToolResult> results =
        calls(
            "Read",
            Map.of("file_path", "a.csv"),
            "Read",
            Map.of("file_path", "a.csv", "encoding", "ISO-8859-2"),
            "Edit",
            Map.of("file_path", "a.csv", "old_string", "Wąsik", "new_string", "茶"),
            "Edit",
            Map.of("file_path", "a.csv", "old_string", "Wąsik", "new_string", "Śliwa"));

    assertThat(results.getFirst().text()).contains("unclear", "ISO-8859-2: Wąsik");
    assertThat(results.get(2).text()).contains("has no 茶");
    assertThat(file).content(Charset.forName("ISO-8859-2")).isEqualTo("Śliwa;1\n");
  }

  @Test
  void aDeclaredEncodingWins() throws Exception {
    Files.writeString(
        bench.path("a.xml"),
        "<?xml version='1.0' encoding='ISO-8859-2'?><a>ą</a>",
        Charset.forName("ISO-8859-2"));

    assertThat(read("a.xml")).contains("<a>ą</a>");
  }

  @Test
  void readAndGrepFindLettersAfterALongPlainStart() throws Exception {
    Files.writeString(
        bench.path("s.csv"),
        "2026-10-01;plain transfer;1\n".repeat(5000)
            + statement(CHINESE, 9, new Random(1))
            + "x;茶行货款;1\n",
        Charset.forName("GBK"));

    assertThat(call("Read", Map.of("file_path", "s.csv", "offset", 5000)).text()).contains("茶行货款");
    assertThat(call("Grep", Map.of("pattern", "货款", "output_mode", "content")).text())
        .isEqualTo("s.csv:5010:x;茶行货款;1");
  }

  @Test
  void oneEndlessLineCanBeReadToItsEnd() throws Exception {
    bench.write(
        "a.xml",
        IntStream.range(0, 9000).mapToObj(n -> "<Ntry>FV/" + n + "</Ntry>").collect(joining()));

    String offset = read("a.xml").replaceFirst("(?s).*Go on with offset (\\d+).*", "$1");
    assertThat(call("Read", Map.of("file_path", "a.xml", "offset", offset)).text())
        .contains("FV/8999<");
  }
}
