package dev.deputy.project;

import dev.deputy.event.Event;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Those who hear events. Whatever one of them throws reaches neither the others nor an agent. */
public final class Listeners {
  private final List<Consumer<Event>> all = new CopyOnWriteArrayList<>();

  public void add(Consumer<Event> listener) {
    all.add(listener);
  }

  public void remove(Consumer<Event> listener) {
    all.remove(listener);
  }

  public boolean isEmpty() {
    return all.isEmpty();
  }

  public void tell(Event event) {
    for (Consumer<Event> listener : all) {
      try {
        listener.accept(event);
      } catch (Throwable e) {
        System.getLogger("dev.deputy").log(System.Logger.Level.WARNING, "A listener failed: " + e);
      }
    }
  }
}
