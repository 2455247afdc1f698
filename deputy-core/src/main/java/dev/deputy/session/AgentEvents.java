package dev.deputy.session;

import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.ports.Events;
import java.util.function.Function;
import java.util.function.Predicate;

/** Marks events as one agent's. */
final class AgentEvents implements Events {
  private final EventStream stream;
  private final AgentInfo agent;
  private final Predicate<String> isNews;
  private volatile int run;

  AgentEvents(EventStream stream, AgentInfo agent, Predicate<String> isNews) {
    this.stream = stream;
    this.agent = agent;
    this.isNews = isNews;
  }

  void beginRun(int number) {
    run = number;
  }

  @Override
  public Event.Header emit(Function<Event.Header, Event> event) {
    return stream.emit(agent, run, event);
  }

  @Override
  public void awaitRoom() throws InterruptedException {
    stream.awaitRoom();
  }

  @Override
  public void notice(String text) {
    if (!text.isBlank()) {
      emit(header -> new Event.Notice(header, text, false));
    }
  }

  @Override
  public void noticeOnce(String text) {
    if (isNews.test(text)) {
      notice(text);
    }
  }
}
