package dev.deputy.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.batch.Batch;
import dev.deputy.definition.Budget;
import dev.deputy.event.Event;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchTest extends EngineTest {
  private final Set<String> failing = ConcurrentHashMap.newKeySet();

  @BeforeEach
  void echoingAgent() throws IOException {
    bench.agent("w");
    model
        .prices(new Prices(0, 1e6, 0, 0))
        .agent("w")
        .then(
            request -> {
              String task =
                  request
                      .messages()
                      .getFirst()
                      .text()
                      .replaceAll("(?s)<system-reminder>.*?</system-reminder>", "")
                      .strip();
              if (failing.contains(task)) {
                throw ModelException.of(400, "refused", null);
              }
              return new Reply(
                  List.of(new Block.Words(task)), Reply.Stop.END, Usage.of(0, 1, 0, 0));
            });
  }

  private Batch.Status map(DeputyBuilder builder, Batch batch) throws Exception {
    try (Deputy deputy = builder.build()) {
      return deputy.map(batch, unused -> {});
    }
  }

  private Batch.Status rows(String task, String out) throws Exception {
    return map(bench.builder(), Batch.ofRows("w", Path.of("in.csv"), task, Path.of(out)));
  }

  private List<String> column(String name) throws IOException {
    return bench.read("out.jsonl").lines().map(line -> Json.text(Json.parse(line), name)).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,\"Żytko, A\"\n2,青山\n",
        "\uFEFFID;Name\r\n1;Żytko, A\r\n;\r\n2;青山",
        "Customers of October\n\nid\tname\n1\tŻytko, A\n2\t青山\n",
        "sep=;\nid; name ;\n1; \"Żytko, A\";\n2;青山;\n",
        "```csv\nid;name\n1;Żytko, A\n2;青山\n```\n",
        "Report,,\nid,name,note\n1,\"Żytko, A\"\n2,青山,x\n"
      })
  void rowsReadTheSameHoweverTheyAreSaved(String csv) throws Exception {
    bench.write("in.csv", csv);
    assertThat(rows("{{id}}:{{name}}", "out.jsonl").isComplete()).isTrue();
    assertThat(column("report")).containsExactly("1:Żytko, A", "2:青山");
  }

  @Test
  void aRowThatOnlyStartsLikeAFenceOrHintIsKept() throws Exception {
    bench.write("in.csv", "token,id\n```,1\nsep=,2\n");
    rows("{{id}}", "out.jsonl");
    assertThat(column("report")).containsExactly("1", "2");
  }

  @Test
  void aBadItemFailsAloneAndOnlyItIsRedone() throws Exception {
    bench.write("in.csv", "id,note\n1,a\n2,b\n3,too,many\n");
    failing.add("2");
    rows("{{id}}", "out.jsonl");
    assertThat(column("status")).containsExactly("completed", "failed", "failed");
    failing.clear();
    bench.write("in.csv", "id,note\n3,c\n2,b\n1,a\n");
    assertThat(rows("{{id}}", "out.jsonl").kept()).isOne();
    assertThat(column("report")).containsExactly("3", "2", "1");
    assertThat(model.requests("w")).hasSize(4);
  }

  @Test
  void aChangedTaskAgentOrFileIsNoticed() throws Exception {
    bench.write("docs/a.txt", "a");
    bench.write("docs/b.txt", "b");
    Batch batch = Batch.ofFiles("w", "docs/*.txt", "{{path}}", Path.of("out.jsonl"));
    map(bench.builder(), batch);
    bench.write("docs/b.txt", "new");
    assertThat(map(bench.builder(), batch).kept()).isOne();
    assertThatThrownBy(
            () ->
                map(bench.builder(), Batch.ofFiles("w", "docs/*.txt", "Now {{path}}", batch.out())))
        .hasMessageContaining("--restart");
    bench.agent("w", "tools: Read");
    assertThatThrownBy(() -> map(bench.builder(), batch)).hasMessageContaining("has changed");
    assertThat(column("item")).containsExactly("docs/a.txt", "docs/b.txt");
  }

  @Test
  void schemaFieldsAreColumnsAndNoCellIsAFormula() throws Exception {
    bench.agent("w", "outputSchema: {type: object, properties: {note: {}, sum: {}}}");
    bench.write("in.csv", "id\n@1\n");
    rows("{\"note\": \"=cmd({{id}})\", \"sum\": -5 }", "out.csv");
    assertThat(bench.read("out.csv"))
        .startsWith(
            "\uFEFFitem,id,note,sum,status,report,cost_usd,cause\r\n1,'@1,'=cmd(@1),-5,completed,");
  }

  @Test
  void oneBudgetCoversTheBatch() throws Exception {
    bench.write(
        "in.csv", "id\n" + IntStream.range(0, 50).mapToObj(n -> n + "\n").collect(joining()));
    Batch.Status status =
        map(
            bench.builder().budget(Budget.ofUsd(5)),
            Batch.ofRows("w", Path.of("in.csv"), "{{id}}", Path.of("out.jsonl")).withJobs(1));
    assertThat(status.completed()).isEqualTo(5);
    assertThat(status.halt()).contains("budget");
  }

  @Test
  void whatCannotWorkIsRefusedBeforeAnythingIsSpent() throws Exception {
    bench.write("in.csv", "id,name\n1,a\n");
    bench.write("mine.jsonl", "precious");
    assertThatThrownBy(() -> rows("{{nmae}}", "out.jsonl"))
        .hasMessageContainingAll("nmae", "id, name");
    assertThatThrownBy(() -> rows("{{id}}", "mine.jsonl"))
        .hasMessageContaining("not this batch's own");
    bench.write("in.csv", "id,name\n1,\"a\n2,b\n");
    assertThatThrownBy(() -> rows("{{id}}", "out.jsonl")).hasMessageContaining("quotes");
    assertThat(model.requests("w")).isEmpty();
  }

  @Test
  void anItemThatWasDeniedIsRedoneUnderNewRulesAndAnEditedOutputIsKept() throws Exception {
    bench.agent("writer");
    model.agent("writer").calls("Write", file("made", "x")).says("r");
    bench.write("in.csv", "id\n1\n");
    Batch batch = Batch.ofRows("writer", Path.of("in.csv"), "{{id}}", Path.of("out.jsonl"));
    assertThat(map(bench.builder(), batch).denied()).isOne();
    assertThat(column("cause")).containsExactly("denied: Write x1");
    bench.write("out.jsonl", "MY NOTES");
    map(bench.builder().allow("Write"), batch);
    assertThat(bench.path("made")).exists();
    assertThat(Disk.list(bench.project()))
        .filteredOn(file -> Disk.name(file).startsWith("edited-"))
        .singleElement()
        .satisfies(file -> assertThat(file).hasContent("MY NOTES"));
  }

  @Test
  void savingTheInputDuringARunLosesNothingAndHidesNothing() throws Exception {
    bench.write("in.csv", "Report,2026\nid,a,b\n1,x,x\n2,x,x\n");
    Consumer<Event> saves =
        event -> {
          if (event instanceof Event.Replied) {
            assertThatCode(() -> bench.write("in.csv", "other\n" + System.nanoTime()))
                .doesNotThrowAnyException();
          }
        };
    map(
        bench.builder().listener(saves),
        Batch.ofRows("w", Path.of("in.csv"), "{{row}}", Path.of("out.jsonl")));
    assertThat(column("report"))
        .containsExactly(
            "{\"id\":\"1\",\"a\":\"x\",\"b\":\"x\"}", "{\"id\":\"2\",\"a\":\"x\",\"b\":\"x\"}");
    assertThat(
            map(
                    bench.builder().listener(saves),
                    Batch.ofFiles("w", "in.csv", "{{path}}", Path.of("files.jsonl")))
                .isComplete())
        .isFalse();
    assertThat(bench.read("files.jsonl")).contains("has changed since it was read");
  }

  @Test
  void aCsvIsAnsweredInItsOwnSpellingAndLitterIsLeftOut() throws Exception {
    bench.agent(
        "clerk",
        "outputSchema: {type: object, properties: {due: {type: number}, risks: {type: array}}}");
    model.agent("clerk").says("{\"due\": 1.5, \"risks\": [\"a\", \"b\"]}");
    bench.write("in.csv", "firm;amount\nAlfa;1,50\n");
    for (String name : List.of("a.PDF", "b.pdf", "~$b.pdf", "._b.pdf")) {
      bench.write("scans/" + name, "x");
    }
    try (Deputy deputy = bench.builder().build()) {
      deputy.map(
          Batch.ofRows("clerk", Path.of("in.csv"), "{{firm}}", Path.of("out.csv")), unused -> {});
      assertThat(
              deputy
                  .map(
                      Batch.ofFiles("clerk", "scans/*.pdf", "{{path}}", Path.of("files.csv")),
                      unused -> {})
                  .total())
          .isEqualTo(2);
    }
    assertThat(bench.read("out.csv")).contains("1;Alfa;1,50;1,5;\"a\nb\";completed");
  }

  @Test
  void aNoteMadeWhileTheBatchRunsIsKept() throws Exception {
    bench.agent("clerk");
    bench.write("in.csv", "a|b\nfirm|x\nAlfa|y\n");
    model
        .agent("clerk")
        .calls("Bash", command("cp out.csv mine; echo MY-NOTE >> mine; mv mine out.csv"))
        .says("r");
    try (Deputy deputy = bypassing().build()) {
      assertThat(
              deputy
                  .map(
                      new Batch(
                          "clerk",
                          "{{row}}",
                          null,
                          Path.of("in.csv"),
                          Path.of("out.csv"),
                          1,
                          false,
                          new Batch.Layout('|', 2L, null)),
                      unused -> {})
                  .total())
          .isOne();
    }
    assertThat(Disk.list(bench.project()))
        .filteredOn(Files::isRegularFile)
        .anySatisfy(file -> assertThat(file).content().contains("MY-NOTE"));
  }
}
