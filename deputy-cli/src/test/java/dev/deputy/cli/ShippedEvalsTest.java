package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.model.Block;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/**
 * Runs every shipped case twice: a model that does the work passes, and one that only talks fails.
 */
class ShippedEvalsTest extends ProgramTest {
  static Stream<Path> cases() {
    return Disk.list(Programs.ROOT.resolve("examples")).stream()
        .flatMap(example -> Disk.list(example.resolve(".claude/evals")).stream());
  }

  @Test
  void everyExampleAndBuiltInAgentHasACase() throws IOException {
    String all = "";
    for (Path file : cases().toList()) {
      all += Files.readString(file);
    }
    for (Path example :
        Disk.list(Programs.ROOT.resolve("examples")).stream()
            .filter(folder -> Files.exists(folder.resolve(".claude")))
            .toList()) {
      try (Deputy deputy = bench.builder().project(example).build()) {
        assertThat(all)
            .contains(deputy.agents().agents().stream().map(AgentDefinition::name).toList());
      }
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aCasePassesOnlyWhenTheWorkIsDone(Path file) throws Exception {
    bench.copy(file.getParent().getParent().getParent());
    String name = Disk.name(file).replace(".yaml", "");
    JsonNode script =
        Json.readConfig(
                Programs.ROOT.resolve(
                    "deputy-cli/src/test/resources/dev/deputy/cli/eval-scripts.json"))
            .path(name);
    var works = new AtomicBoolean(true);
    var step = new AtomicInteger();
    Script.Step next =
        request -> {
          if (request.text().contains("Criterion: ")) {
            return Script.text("PASS");
          }
          JsonNode reply = script.path(step.getAndIncrement());
          return !works.get()
              ? Script.text("It all looks fine.")
              : reply.isArray()
                  ? Script.reply(
                      new Block.Call("call_" + step, reply.path(0).asString(), reply.path(1)))
                  : Script.text(
                      reply.isObject()
                          ? Json.write(reply)
                          : reply
                              .asString()
                              .replace(
                                  "LAST_RESULT",
                                  ScriptedModel.results(request).stream()
                                      .reduce("", (_, later) -> later)));
        };
    model.agent("main").then(next);

    Ran ran =
        run(
            "",
            "eval",
            ".claude/evals/" + name + ".yaml",
            "--trust",
            "--report",
            bench.home() + "/report");
    assertThat(ran.status()).as(ran.err()).isZero();
    works.set(false);
    assertThat(
            run(
                    "",
                    "eval",
                    ".claude/evals/" + name + ".yaml",
                    "--trust",
                    "--report",
                    bench.home() + "/report")
                .status())
        .isOne();
  }
}
