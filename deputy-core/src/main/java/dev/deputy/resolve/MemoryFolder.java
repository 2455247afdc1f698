package dev.deputy.resolve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentDefinition;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where an agent keeps its notes. */
final class MemoryFolder {
  private MemoryFolder() {}

  /**
   * The folder, which is the same from any subfolder or worktree. Null if the scope needs a home
   * and there is none.
   */
  static @Nullable Path of(AgentDefinition.Memory scope, String agent, Path cwd, Host host) {
    Path user = host.claudeFolder();
    // Links inside a project are not followed, so one cannot turn the unasked folder into another.
    Path parent =
        switch (scope) {
          case USER -> user == null ? null : Disk.real(user.resolve("agent-memory"));
          case PROJECT -> Disk.projectRoot(cwd).resolve(".claude/agent-memory");
          case LOCAL -> Disk.projectRoot(cwd).resolve(".claude/agent-memory-local");
        };
    boolean plain =
        agent.matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_. -]*") && agent.getBytes(UTF_8).length <= 200;
    return parent == null
        ? null
        : parent.resolve(
            plain
                ? agent
                : Text.first(agent.replaceAll("[^\\p{L}\\p{N}_]", "-"), 40)
                    + "-"
                    + Text.sha256(agent).substring(0, 8));
  }
}
