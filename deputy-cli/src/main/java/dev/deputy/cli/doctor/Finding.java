package dev.deputy.cli.doctor;

import dev.deputy.base.Json;

/**
 * The result of one check.
 *
 * @param fix what to do about it; empty if all is well
 */
record Finding(String check, Status status, String detail, String fix) {
  enum Status {
    OK,
    /** Deputy works, but less well than it could. */
    WARN,
    FAIL
  }

  static Finding ok(String check, String detail) {
    return new Finding(check, Status.OK, detail, "");
  }

  static Finding warn(String check, String detail, String fix) {
    return new Finding(check, Status.WARN, detail, fix);
  }

  static Finding fail(String check, String detail, String fix) {
    return new Finding(check, Status.FAIL, detail, fix);
  }

  @Override
  public String toString() {
    String indent = "\n" + " ".repeat(18);
    return ("%-5s %-11s %s".formatted(Json.name(status), check, detail)
            + (fix.isEmpty() ? "" : "\nFix: " + fix))
        .replace("\n", indent);
  }
}
