package dev.deputy.ports;

import dev.deputy.event.Event;
import java.util.function.Function;

/** Where one agent's events go. Sending one never waits for a listener. */
public interface Events {
  /** Gives the header that the event got. */
  Event.Header emit(Function<Event.Header, Event> event);

  /** Waits while listeners are far behind. */
  void awaitRoom() throws InterruptedException;

  /** Tells the user something. Blank text is not sent. */
  void notice(String text);

  /** Tells the user something about the project, unless any of its sessions has. */
  void noticeOnce(String text);
}
