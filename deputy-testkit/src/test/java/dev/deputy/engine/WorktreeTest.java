package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Disk;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.stored.Draft;
import dev.deputy.testkit.Script;
import dev.deputy.worktree.Worktrees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorktreeTest extends EngineTest {
  private final Worktrees worktrees = new Worktrees(bench.env());

  @BeforeEach
  void repository() throws IOException {
    bench.agent("w", "isolation: worktree");
    bench.write("offer.md", "old\n");
    bench.write(".gitignore", "*.local\n");
    bench.write(".worktreeinclude", "env.local\n");
    bench.write("env.local", "INCLUDED");
    bench.commit();
  }

  @Test
  void anUntouchedWorktreeIsRemoved() throws Exception {
    model.agent("w").calls("Read", file("env.local")).says("r");
    assertThat(bench.delegate(bypassing(), "w").worktree()).isNull();
    assertThat(lastText("w")).contains("INCLUDED");
    assertThat(bench.git("worktree", "list").lines()).hasSize(1);
    assertThat(bench.git("branch").lines()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo x > new.md",
        "echo x > ignored.local",
        "echo x >> offer.md && git commit -qam draft"
      })
  void anyWorkIsKept(String line) throws Exception {
    model.agent("w").calls("Bash", command(line)).says("r");
    Outcome outcome = bench.delegate(bypassing(), "w");
    assertThat(outcome.receipt()).contains("branch deputy/", "base ").doesNotContain("failed");
    assertThat(worktrees.list(bench.project())).hasSize(1);
    assertThat(bench.git("status", "--porcelain")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theMainCheckoutIsOutOfReach(boolean sandboxed) throws Exception {
    if (!sandboxed) {
      removeSandbox();
    }
    String offer = bench.path("offer.md").toString();
    model
        .agent("w")
        .calls("Edit", Map.of("file_path", offer, "old_string", "old", "new_string", "x"))
        .calls("Bash", command("echo x > " + offer))
        .calls("Bash", command("cd ../../.. && touch made"))
        .calls("Bash", command("git -C " + bench.project() + " rm -q offer.md"))
        .says("r");
    bench.delegate(bypassing(), "w");
    assertThat(bench.git("status", "--porcelain")).isEmpty();
  }

  @Test
  void sixteenDraftsDoNotCollideAndOneCanBeApplied() throws Exception {
    model
        .agent("main")
        .then(
            unused ->
                Script.reply(
                    IntStream.range(0, 16)
                        .mapToObj(ignored -> Script.delegation("w", "x", true))
                        .toArray(Block[]::new)))
        .says("ok");
    model
        .agent("w")
        .calls("Edit", Map.of("file_path", "offer.md", "old_string", "old", "new_string", "new"))
        .says("r");
    bench.run(bypassing(), "Go");
    List<Draft> drafts = worktrees.list(bench.project());
    assertThat(drafts).hasSize(16);
    assertThat(bench.read("offer.md")).isEqualTo("old\n");
    worktrees.apply(drafts.getFirst());
    assertThat(bench.read("offer.md")).isEqualTo("new\n");
    worktrees.apply(drafts.getLast());
    assertThat(bench.read("offer.md")).as("the same change twice").isEqualTo("new\n");
  }

  @Test
  void outsideARepositoryItFailsClearly() throws Exception {
    Disk.deleteTree(bench.path(".git"));
    assertThat(bench.delegate(bypassing(), "w").cause()).contains("needs a git repository");
  }

  @Test
  void aLinkedCheckoutIsProtectedToo() throws Exception {
    Path linked = bench.home().resolve("linked");
    bench.git("worktree", "add", linked.toString());
    model.agent("w").calls("Write", file(linked + "/made", "x")).says("r");
    assertThat(bench.delegate(bypassing().project(linked), "w").tally().denied())
        .containsKey("Write");
  }
}
