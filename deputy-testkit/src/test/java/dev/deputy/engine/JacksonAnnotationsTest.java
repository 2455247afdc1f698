package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.deputy.base.Doc;
import dev.deputy.base.Json;
import dev.deputy.tool.Tool;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.node.ObjectNode;

/** A team's own records keep the JSON that they have everywhere else. */
class JacksonAnnotationsTest extends EngineTest {
  enum Vat {
    @JsonProperty("23%")
    FULL,
    @JsonProperty("zw")
    EXEMPT
  }

  record Line(Vat vat) {}

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  record Invoice(
      @JsonProperty("invoice_no") @JsonPropertyDescription("As printed") String number,
      @Doc("When it is due") LocalDate dueDate,
      @Doc(name = "rows") List<Line> lines,
      @Nullable String note,
      @JsonIgnore String secret) {}

  private static final String JSON =
      "{\"invoice_no\":\"7\",\"due_date\":\"2027-01-31\",\"rows\":[{\"vat\":\"zw\"}],\"note\":null}";

  @Test
  void theSchemaAndTheTypedReportUseJacksonsNames() throws Exception {
    bench.agent("w");
    model.agent("w").says(JSON);
    Invoice invoice =
        bench.delegate(bench.builder().returns("w", Invoice.class), "w").output(Invoice.class);
    assertThat(invoice)
        .isEqualTo(
            new Invoice("7", LocalDate.of(2027, 1, 31), List.of(new Line(Vat.EXEMPT)), null, null));
    ObjectNode schema = Json.reportSchema(Invoice.class);
    assertThat(Json.texts(schema.path("required")))
        .containsExactlyInAnyOrder("invoice_no", "due_date", "rows");
    assertThat(Json.write(schema))
        .contains("As printed", "When it is due", "23%")
        .doesNotContain("secret", "$ref");
  }

  @Test
  void writingUsesThemAndLeavesOutWhatIsIgnored() {
    var invoice =
        new Invoice("7", LocalDate.of(2027, 1, 31), List.of(new Line(Vat.EXEMPT)), null, "hidden");
    assertThat(Json.parse(Json.write(invoice))).isEqualTo(Json.parse(JSON));
  }

  @Test
  void anAnnotatedEnumCountsInAPlainRecord() {
    assertThat(Json.write(Json.inputSchema(Line.class))).contains("[\"23%\",\"zw\"]");
    assertThat(Json.read(Json.parse(Json.write(new Line(Vat.FULL))), Line.class).vat())
        .isEqualTo(Vat.FULL);
  }

  @Test
  void aMissingMemberIsNamedToTheModel() throws Exception {
    model
        .agent("main")
        .calls("Book", Map.of("due_date", "2027-01-31", "rows", List.of()))
        .says("ok");
    bench.run(
        bench.builder().tool(Tool.readOnly("Book", "Books.", Invoice.class, unused -> "booked")),
        "Go");
    assertThat(model.results("main").getFirst()).startsWith("ERROR").contains("invoice_no");
  }
}
