package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Doc;
import dev.deputy.base.Json;
import dev.deputy.tool.Tool;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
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

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  sealed interface Payment {}

  @JsonTypeName("card")
  record Card(int digits) implements Payment {}

  @JsonTypeName("cash")
  record Cash(String till) implements Payment {}

  enum Colour {
    @JsonProperty("dark-red")
    RED,
    BLUE
  }

  record Id(@JsonValue String text) {}

  record Order(
      Id id,
      Payment payment,
      Colour colour,
      Path scan,
      @JsonFormat(pattern = "dd.MM.yyyy") LocalDate day) {}

  @Test
  void whatJacksonWritesFitsTheSchemaAndComesBack() throws Exception {
    var order =
        new Order(
            new Id("A1"),
            new Card(4242),
            Colour.RED,
            Path.of("/scans/a.pdf"),
            LocalDate.of(2027, 1, 31));
    bench.agent("w");
    model.agent("w").says(Json.write(order));
    assertThat(bench.delegate(bench.builder().returns("w", Order.class), "w").output(Order.class))
        .isEqualTo(order);
    assertThat(Json.write(Json.reportSchema(Order.class))).contains("dd.MM.yyyy", "digits", "till");
  }

  record Count(@JsonProperty("s") String name, int n) {}

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"s\": null, \"n\": 1}",
        "{\"s\": \"a\", \"n\": null}",
        "{\"s\": \"a\", \"n\": 1.7}"
      })
  void aNullOrAFractionIsNotQuietlyTurnedIntoSomethingElse(String json) {
    assertThatThrownBy(() -> Json.read(Json.parse(json), Count.class))
        .isInstanceOf(DeputyException.class);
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
