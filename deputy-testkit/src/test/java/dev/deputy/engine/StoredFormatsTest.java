package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.batch.Batch;
import dev.deputy.definition.Setting;
import dev.deputy.event.Decision;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Journal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Opens files that earlier versions wrote. Those files never change. */
class StoredFormatsTest extends EngineTest {
  private static final String SESSION = "00000000-0000-4000-8000-000000000001";

  private void restore(String name, String to) throws IOException {
    bench.write(
        to, Text.resource(getClass(), name).replace("/PROJECT", bench.project().toString()));
  }

  @Test
  void aSessionOfFormat1GoesOn() throws Exception {
    restore("format1/main.jsonl", "~/.deputy/sessions/" + SESSION + "/main.jsonl");
    restore("format1/agent.jsonl", "~/.deputy/sessions/" + SESSION + "/a000000000001.jsonl");
    model
        .agent("main")
        .calls("SendMessage", Map.of("to", "a000000000001", "message", "More"))
        .says("ok");
    model.agent("w").says("{\"note\": \"again\"}");
    try (Deputy deputy = bench.builder().trust(true).build()) {
      assertThat(deputy.resume(SESSION).run("Go on").completed()).isTrue();
    }
    assertThat(lastText("main")).contains("GIST", "again");
    assertThat(lastText("w")).contains("żółć 合同", "More");
    // Thinking is signed for the old tools, so it is read but not sent again.
    List<Entry> entries = new ArrayList<>();
    Journal.read(
        bench.path("~/.deputy/sessions/" + SESSION + "/a000000000001.jsonl"),
        100,
        (entry, unused) -> entries.add(entry));
    assertThat(Json.write(entries)).contains("signature");
  }

  @Test
  void trustAndBatchProgressOfFormat1Count() throws Exception {
    restore("format1/trust.json", "~/.deputy/trust.json");
    restore("format1/out.jsonl.progress", "out.jsonl.progress");
    bench.agent("plain");
    bench.write("in.csv", "id\n1\n");
    try (Deputy deputy = bench.builder().build()) {
      assertThat(deputy.isTrusted()).isTrue();
      assertThat(
              deputy
                  .map(
                      Batch.ofRows("plain", Path.of("in.csv"), "{{id}}", Path.of("out.jsonl")),
                      unused -> {})
                  .kept())
          .isOne();
    }
    assertThat(bench.read("out.jsonl")).contains("STORED");
  }

  @Test
  void aSuspendedSessionOfFormat2KeepsItsQuestionItsDelegationAndItsRules() throws Exception {
    String id = "00000000-0000-4000-8000-000000000002";
    restore("format2/main.jsonl", "~/.deputy/sessions/" + id + "/main.jsonl");
    restore("format2/agent.jsonl", "~/.deputy/sessions/" + id + "/a000000000001.jsonl");
    bench.agent("w", "tools: Write");
    model.agent("w").says("r");
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.resume(id)) {
      assertThat(session.rules()).extracting(Setting::value).contains("Bash(rm *)");
      session.answer(session.questions().getFirst().id(), Decision.allow());
      assertThat(session.delegate("w", "Write it").get().completed()).isTrue();
    }
    assertThat(bench.read("out.txt")).isEqualTo("żółć 合同");
  }

  @Test
  void aNewerFormatIsRefusedAndLeftAlone() throws Exception {
    Path journal = bench.write("main.jsonl", "{\"type\": \"Start\", \"format\": 99}\n");
    assertThatThrownBy(
            () -> new Journal(journal, Clock.systemUTC()).replay((unused, ignored) -> {}))
        .hasMessageContaining("newer Deputy");
  }
}
