package com.example;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.SessionOptions;
import dev.deputy.definition.Budget;
import dev.deputy.event.Decision;
import dev.deputy.event.Outcome;
import java.nio.file.Path;

/** One instance behind a server with many users. */
record Serving(Deputy deputy, Path homes) {
  Session open(String user) {
    return deputy.newSession(
        new SessionOptions()
            .value(user)
            .folder(homes.resolve(user))
            .budget(Budget.ofTokens(200_000))
            .answerLater());
  }

  Outcome approveAfterRestart(String user, String sessionId, String approvalId)
      throws InterruptedException {
    try (Session session =
        deputy.resume(sessionId, new SessionOptions().value(user).answerLater())) {
      session.answer(approvalId, Decision.allow());
      return session.run("");
    }
  }
}
