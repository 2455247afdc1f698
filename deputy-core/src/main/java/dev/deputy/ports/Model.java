package dev.deputy.ports;

import dev.deputy.event.Event;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.provider.ModelRef;
import org.jspecify.annotations.Nullable;

/** Every request of one agent: its budget, retries, journal entry and events. */
public interface Model {
  Reply ask(Event.Purpose why, ModelRef model, ModelRequest request)
      throws ModelException, InterruptedException;

  /** The same, for the last turn, which may run past a budget. */
  Model ignoringBudget();

  /**
   * Puts one question outside the history.
   *
   * @param asker the name that the request bears in place of the agent's
   * @param model as a user writes it; null for the agent's own
   */
  String askAside(
      Event.Purpose why, String asker, @Nullable String model, String system, String question)
      throws ModelException, InterruptedException;

  boolean seesPictures();

  /** Whether its tokens cost money, and the user has not chosen when to compact. */
  boolean mayCompactEarly();

  /** A wait between two turns. */
  interface Waiting extends AutoCloseable {
    @Override
    void close();
  }

  /** Keeps the last turn's prompt cached until the result is closed. */
  Waiting keepCached();

  /** The agent's window in tokens. */
  int window();

  /** The most that one result or report may take: the calls of a turn share half the window. */
  int resultTokens();
}
