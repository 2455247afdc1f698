package dev.deputy.resolve;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.definition.Setting;
import dev.deputy.tool.PermissionMode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Picks each value from the first source that has one, and records which that was. */
final class Choices {
  record Choice<T>(String source, @Nullable T value) {}

  final List<Setting> made = new ArrayList<>();

  static <T> Choice<T> given(String source, @Nullable T value) {
    return new Choice<>(source, value);
  }

  static <T> Choice<T> definition(@Nullable T value) {
    return given("the definition", value);
  }

  static Choice<String> variable(Host host, String name) {
    return given(name, host.variable(name));
  }

  @SafeVarargs
  final <T> @Nullable T first(String field, String otherwise, Choice<T>... choices) {
    for (Choice<T> choice : choices) {
      if (choice.value != null) {
        JsonNode json = Json.tree(choice.value);
        made.add(
            new Setting(
                field,
                choice.value instanceof PermissionMode mode
                    ? mode.label()
                    : json.isContainer() ? Json.write(json) : json.asString(),
                choice.source));
        return choice.value;
      }
    }
    made.add(new Setting(field, otherwise, "default"));
    return null;
  }

  /** Records what the last choice came to. */
  void settle(Object value) {
    Setting last = made.removeLast();
    made.add(new Setting(last.field(), value.toString(), last.source()));
  }
}
