package com.example.desk;

import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** The header X-User stands in for your own login. */
@RestController
class DeskController {
  record Prompt(String text) {}

  record Answer(String id, boolean allow) {}

  record Question(String id, String agent, String tool, Object input) {
    static Question of(Event.Approval approval) {
      return new Question(
          approval.id(), approval.agent().name(), approval.call().name(), approval.call().input());
    }
  }

  private final UserSessions sessions;
  private final Set<SseEmitter> streams = ConcurrentHashMap.newKeySet();

  DeskController(UserSessions sessions) {
    this.sessions = sessions;
  }

  @PostMapping("/prompts")
  @ResponseStatus(HttpStatus.ACCEPTED)
  void send(@RequestHeader("X-User") String user, @RequestBody Prompt prompt)
      throws InterruptedException {
    var _ = sessions.of(user).send(prompt.text());
  }

  @GetMapping("/approvals")
  List<Question> approvals(@RequestHeader("X-User") String user) {
    return sessions.of(user).questions().stream().map(Question::of).toList();
  }

  @PostMapping("/approvals")
  void answer(@RequestHeader("X-User") String user, @RequestBody Answer answer)
      throws InterruptedException {
    Session session = sessions.of(user);
    if (!session.answer(answer.id(), answer.allow() ? Decision.allow() : Decision.deny(""))) {
      throw new ResponseStatusException(HttpStatus.NOT_FOUND);
    }
    // After a restart nothing runs, until an empty prompt takes the work up.
    if (session.isUnfinished()) {
      var _ = session.send("");
    }
  }

  @GetMapping("/events")
  SseEmitter events(@RequestHeader("X-User") String user) throws IOException {
    Session session = sessions.of(user);
    var stream = new SseEmitter(0L);
    Consumer<Event> listener = event -> forward(event, stream);
    stream.onCompletion(
        () -> {
          session.stopListening(listener);
          streams.remove(stream);
        });
    streams.add(stream);
    session.listen(listener);
    stream.send(SseEmitter.event().comment("listening"));
    return stream;
  }

  private static void forward(Event event, SseEmitter stream) {
    Object data =
        switch (event) {
          case Event.Streamed words -> Map.of("agent", event.agent().name(), "text", words.text());
          case Event.Approval approval -> Question.of(approval);
          case Event.Ended ended ->
              Map.of(
                  "agent",
                  event.agent().name(),
                  "status",
                  ended.outcome().status(),
                  "report",
                  ended.outcome().report());
          default -> null;
        };
    try {
      if (data != null) {
        stream.send(SseEmitter.event().name(event.getClass().getSimpleName()).data(data));
      }
    } catch (IOException browserLeft) {
      stream.complete();
    }
  }

  /** An open stream would hold up the web server's shutdown. */
  @EventListener(ContextClosedEvent.class)
  void endStreams() {
    streams.forEach(SseEmitter::complete);
  }

  @ExceptionHandler(DeputyException.class)
  @ResponseStatus(HttpStatus.BAD_REQUEST)
  Map<String, String> refuse(DeputyException fault) {
    return Map.of("error", DeputyException.describe(fault));
  }
}
