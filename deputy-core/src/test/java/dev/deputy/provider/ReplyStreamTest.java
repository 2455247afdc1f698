package dev.deputy.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.base.Json;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class ReplyStreamTest {
  /** A protocol's reader, and its events for a reply of words. %s stands for some as JSON. */
  @SuppressWarnings("ImmutableEnumChecker")
  enum Wire {
    MESSAGES(
        MessagesStream::new,
        List.of(
            "{'type':'message_start','message':{}}",
            "{'type':'content_block_start','index':0,'content_block':{'type':'text','text':''}}"),
        "{'type':'content_block_delta','index':0,'delta':{'type':'text_delta','text':%s}}",
        List.of(
            "{'type':'message_delta','delta':{'stop_reason':'end_turn'}}",
            "{'type':'message_stop'}")),
    CHAT(
        ChatStream::new,
        List.of(),
        "{'choices':[{'delta':{'content':%s}}]}",
        List.of("{'choices':[{'delta':{},'finish_reason':'stop'}]}", "[DONE]")),
    RESPONSES(
        onText -> new ResponsesStream("m", onText),
        List.of(),
        "{'type':'response.output_text.delta','output_index':0,'delta':%s}",
        List.of(
            "{'type':'response.output_item.done','output_index':0,'item':{'type':'message','content':[{'type':'output_text','text':%s}]}}",
            "{'type':'response.completed','response':{'status':'completed'}}")),
    OLLAMA(
        OllamaStream::new,
        List.of(),
        "{'message':{'content':%s},'done':false}",
        List.of("{'message':{'content':''},'done':true,'done_reason':'stop'}"));

    final Function<Consumer<String>, ReplyStream> reader;

    final List<String> opening;
    final String piece;
    final List<String> ending;

    Wire(
        Function<Consumer<String>, ReplyStream> reader,
        List<String> opening,
        String piece,
        List<String> ending) {
      this.reader = reader;
      this.opening = opening;
      this.piece = piece;
      this.ending = ending;
    }

    ReplyStream read(List<String> pieces, boolean whole, Consumer<String> onText) {
      ReplyStream stream = reader.apply(onText);
      events(opening, "").forEach(stream::accept);
      pieces.stream().flatMap(words -> events(List.of(piece), words)).forEach(stream::accept);
      events(whole ? ending : List.of(), String.join("", pieces)).forEach(stream::accept);
      return stream;
    }

    private static Stream<String> events(List<String> lines, String words) {
      return lines.stream().map(line -> line.replace('\'', '"').replace("%s", Json.write(words)));
    }
  }

  @Provide
  Arbitrary<List<String>> pieces() {
    return Arbitraries.of("a", "żó", "合同", "\"", "\\", "b\n\nc", "data: ", "[DONE]", "{}", "😀")
        .list()
        .ofMinSize(1)
        .ofMaxSize(8);
  }

  @Property(seed = "11", tries = 400)
  void wordsArriveWholeHoweverTheyAreSplit(@ForAll Wire wire, @ForAll("pieces") List<String> pieces)
      throws ModelException {
    var shown = new StringBuilder();
    Reply reply = wire.read(pieces, true, shown::append).reply();
    assertThat(reply.text()).isEqualTo(String.join("", pieces)).isEqualTo(shown.toString());
    assertThat(reply.stop()).isEqualTo(Reply.Stop.END);
  }

  @Property(seed = "11", tries = 400)
  void aStreamWithoutItsEndingIsNeverAReply(
      @ForAll Wire wire, @ForAll("pieces") List<String> pieces) {
    assertThatThrownBy(wire.read(pieces, false, unused -> {})::reply)
        .isInstanceOf(ModelException.class);
  }
}
