package dev.deputy.tool;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.util.Arrays;

/** Who is asked about a call that no rule settles. A mode lifts no limit. */
public enum PermissionMode {
  /** The user is asked. */
  DEFAULT("default"),
  /** Edits inside the working folders run unasked. */
  ACCEPT_EDITS("acceptEdits"),
  /** Nothing may be changed until the user approves a plan. */
  PLAN("plan"),
  /** A model judges in the user's place. */
  AUTO("auto"),
  /** What would need asking is denied. */
  DONT_ASK("dontAsk"),
  /** Only ask rules and the removal of critical folders are asked about. */
  BYPASS_PERMISSIONS("bypassPermissions");

  private final String label;

  PermissionMode(String label) {
    this.label = label;
  }

  /** The name in files and flags. */
  public String label() {
    return label;
  }

  public static PermissionMode parse(String text) {
    PermissionMode mode =
        Text.key(text).equals("manual") ? DEFAULT : Json.constant(PermissionMode.class, text);
    if (mode == null) {
      throw new DeputyException(
          "'"
              + text
              + "' is not a permission mode. Use one of "
              + Arrays.stream(values()).map(PermissionMode::label).collect(joining(", ")));
    }
    return mode;
  }

  /** Whether this mode lets something run unasked that the default mode would ask about. */
  public boolean isLoose() {
    return this == ACCEPT_EDITS || this == AUTO || this == BYPASS_PERMISSIONS;
  }
}
