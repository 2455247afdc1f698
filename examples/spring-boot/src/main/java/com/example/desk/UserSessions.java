package com.example.desk;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.SessionOptions;
import dev.deputy.base.DeputyException;
import dev.deputy.definition.Budget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Each user's session. Its id is kept in a file here; a real service would use its database. */
@Component
class UserSessions {
  private final Deputy deputy;
  private final Path state;
  private final Map<String, Session> open = new ConcurrentHashMap<>();

  UserSessions(Deputy deputy, @Value("${desk.state}") String state) {
    this.deputy = deputy;
    this.state = Path.of(state).toAbsolutePath();
  }

  Session of(String user) {
    if (!user.matches("[a-z0-9]{1,32}")) {
      throw new DeputyException("A user's name is up to 32 small letters and digits.");
    }
    return open.computeIfAbsent(user, this::resumeOrStart);
  }

  private Session resumeOrStart(String user) {
    try {
      SessionOptions options =
          new SessionOptions()
              .value(user)
              .folder(Files.createDirectories(state.resolve("homes").resolve(user)))
              .budget(Budget.ofTokens(1_000_000))
              .answerLater();
      Path idFile = state.resolve(user + ".id");
      String id = Files.exists(idFile) ? Files.readString(idFile) : "";
      // A session that never got a prompt is not kept.
      if (!id.isEmpty() && Files.exists(state.resolve("sessions").resolve(id))) {
        return deputy.resume(id, options);
      }
      Session session = deputy.newSession(options);
      Files.writeString(idFile, session.id());
      return session;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Work and approvals that wait go on after the next start. */
  @EventListener(ContextClosedEvent.class)
  void suspend() {
    deputy.suspend(Duration.ofSeconds(10));
  }
}
