package dev.deputy.provider;

import dev.deputy.base.Host;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/** The providers' keys, which no child process, model or journal may get. */
public final class Secrets {
  private static final int SHORTEST = 8;

  private final Set<String> variables;
  private final Set<String> values = new CopyOnWriteArraySet<>();

  Secrets(Set<String> variables) {
    this.variables = variables;
  }

  /** Takes in the keys of one more environment. */
  public void addFrom(Host host) {
    variables.forEach(variable -> add(host.variable(variable)));
  }

  void add(@Nullable String value) {
    if (value != null && value.length() >= SHORTEST) {
      values.add(value);
    }
  }

  /** Also takes out a variable of another name that holds a key. */
  public void removeFrom(Map<String, String> environment) {
    environment.keySet().removeAll(variables);
    environment.values().removeAll(values);
  }

  public String mask(String text) {
    String masked = text;
    for (String value : values) {
      masked = masked.replace(value, "[key withheld]");
    }
    return masked;
  }
}
