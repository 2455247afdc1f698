package dev.deputy.cli.acp;

import dev.deputy.base.Json;
import dev.deputy.cli.io.JsonRpc;
import dev.deputy.event.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ObjectNode;

/** What one session tells its editor. Notices wait until the editor knows the session. */
final class Updates {
  private final JsonRpc rpc;
  private final boolean takesNotices;
  private final List<String> early = new ArrayList<>();
  private volatile String session = "";
  private boolean known;

  Updates(JsonRpc rpc, boolean takesNotices) {
    this.rpc = rpc;
    this.takesNotices = takesNotices;
  }

  void belongTo(String id) {
    session = id;
  }

  void send(String kind, ObjectNode fields) {
    rpc.notify(
        "session/update",
        Json.object(
            "sessionId", session, "update", Json.object("sessionUpdate", kind).setAll(fields)));
  }

  void say(String text) {
    send("agent_message_chunk", Json.object("content", text(text)));
  }

  synchronized void notice(Event event) {
    if (event instanceof Event.Notice notice && !notice.debug()) {
      early.add(notice.text());
      if (known) {
        release();
      }
    }
  }

  synchronized void release() {
    known = true;
    for (String text : early) {
      if (takesNotices) {
        send("notice", Json.object("severity", "warning", "title", text));
      } else {
        say("\n" + verbatim("Deputy: " + text) + "\n");
      }
    }
    early.clear();
  }

  static ObjectNode text(String text) {
    return Json.object("type", "text", "text", text);
  }

  /** Editors render Markdown, in which a file's text could load a picture or pass for a message. */
  static String verbatim(String text) {
    String fence =
        "`"
            .repeat(
                Pattern.compile("`+")
                    .matcher(text)
                    .results()
                    .mapToInt(run -> run.group().length() + 1)
                    .reduce(3, Math::max));
    return fence + "\n" + text + "\n" + fence + "\n";
  }
}
