package dev.deputy.ports;

import dev.deputy.event.Decision;
import dev.deputy.model.Block;
import java.nio.file.Path;
import java.util.List;

/** Every question to a person. */
public interface User {
  /** Whether to allow a call. */
  record Question(Block.Call call, String reason, List<String> suggestedRules, Path cwd) {}

  /** Whether anybody would answer. */
  boolean isPresent();

  /** Whether this call was answered before its agent went on after a restart. */
  boolean hasAnswered(Block.Call call);

  Decision ask(Question question) throws InterruptedException;
}
