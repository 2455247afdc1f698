package dev.deputy.cli.io;

import static java.util.Objects.requireNonNullElse;

/** Which Deputy this is. */
public final class Version {
  public static final String NUMBER =
      requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unpackaged");

  /** The Claude Code release whose documented stream-json this one follows. */
  public static final String PROTOCOL = "2.1.240";

  private Version() {}
}
