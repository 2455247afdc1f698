package dev.deputy.tool;

import java.nio.file.Path;

/** What a call would do, in the terms that rules and limits speak. */
public sealed interface Effect {
  Effect NONE = new Harmless("");

  /** Stays inside Deputy and runs unasked. Rules such as {@code Agent(name)} match the subject. */
  record Harmless(String subject) implements Effect {}

  /** Reads a file, or what lies below a folder. */
  record Reads(Path path) implements Effect {}

  /** Creates or changes a file. */
  record Writes(Path path) implements Effect {}

  /** Runs a shell command. */
  record Runs(String command) implements Effect {}

  /** Reaches something that Deputy cannot see into, so it needs approval. */
  record External(String subject, boolean readOnly) implements Effect {}

  /** Is a question to the user, which no rule or mode can answer. */
  record Asks() implements Effect {}
}
