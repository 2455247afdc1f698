package dev.deputy.permission;

import dev.deputy.process.Script;
import java.nio.file.Path;
import java.util.Set;

/** One thing that a call needs permission for. A shell command has several. */
public sealed interface RequiredAccess {
  /** Using the tool on a subject: an agent's name, a skill's, or {@code domain:HOST}. */
  record Use(String subject, boolean harmless) implements RequiredAccess {}

  /**
   * Reading or changing a file.
   *
   * @param spellings the path as named, and each other path by which a rule could know it
   * @param real where it leads
   */
  record Touch(Set<Path> spellings, Path real, boolean writes) implements RequiredAccess {}

  /**
   * Running one simple command.
   *
   * @param readOnly whether it provably changes nothing
   * @param editsFiles whether it only changes files that its call also lists as touched
   */
  record Run(Script.Command command, boolean readOnly, boolean editsFiles)
      implements RequiredAccess {}

  /** Something in a command that cannot be known before it runs. */
  record Unknown() implements RequiredAccess {}
}
