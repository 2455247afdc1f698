package dev.deputy.mcp;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ServerEventsTest {
  private static final List<String> PIECES =
      List.of("a", "合同", ":", ": ", "data: ", "{}", "\n", "id");

  @Test
  void anyEventsComeBackHoweverTheyAreLaidOut() throws IOException {
    var random = new Random(17);
    for (int round = 0; round < 300; round++) {
      String lineBreak = random.nextBoolean() ? "\n" : "\r\n";
      var wire = new StringBuilder();
      List<String> sent = new ArrayList<>();
      for (int event = random.nextInt(5); event > 0; event--) {
        sent.add(
            random
                .ints(1 + random.nextInt(6), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(joining()));
        wire.append(
            List.of("", ": a comment\n", "id: 7\n", "retry: soon\n").get(random.nextInt(4)));
        for (String line : sent.getLast().split("\n", -1)) {
          wire.append(line.startsWith(" ") || random.nextBoolean() ? "data: " : "data:")
              .append(line)
              .append('\n');
        }
        wire.append('\n');
      }
      List<String> read = new ArrayList<>();
      var events = new ServerEvents();
      events.read(
          new okio.Buffer().writeUtf8(wire.toString().replace("\n", lineBreak)),
          () -> true,
          (type, data) -> read.add(data));
      assertThat(read).as(wire.toString()).isEqualTo(sent);
      assertThat(events.canResume()).isEqualTo(wire.indexOf("id: 7") >= 0);
    }
  }
}
