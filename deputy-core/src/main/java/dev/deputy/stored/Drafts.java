package dev.deputy.stored;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The drafts that isolated agents left. */
public interface Drafts {
  /** Those in the repository around this folder. */
  List<Draft> list(Path folder);

  /** Everything that differs from the base, committed or not, as a patch; or as a summary. */
  byte[] diff(Draft draft, boolean summary) throws IOException;

  /** The ignored files that the agent created or changed. They are no part of a patch. */
  List<String> ignoredWork(Draft draft) throws IOException;

  /** Copies the draft's changes into the checkout's files: all of them, or on a conflict none. */
  void apply(Draft draft) throws IOException;

  void discard(Draft draft) throws IOException;
}
