package dev.deputy.engine;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolResult;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import tools.jackson.databind.JsonNode;

/** Tests of the whole engine against a service on a real socket. */
abstract class ServiceTest extends EngineTest {
  @AutoClose final Service service = new Service();

  void variables(String assignments) {
    for (String assignment : assignments.split(" +")) {
      String[] pair = assignment.split("=", 2);
      bench.env().put(pair[0], pair[1].replace("@", service.url()));
    }
  }

  DeputyBuilder builder(String model) {
    return bench.builder().model(model);
  }

  /** A provider of the user's own, named house. */
  DeputyBuilder house(String api, Object... more) {
    JsonNode entry =
        Json.object("api", api, "baseUrl", service.url() + "/v1").setAll(Json.object(more));
    return builder("house/m")
        .settings(Json.write(Json.object("providers", Json.object("house", entry))));
  }

  Outcome run(DeputyBuilder builder) throws InterruptedException {
    return bench.run(builder, "Go");
  }

  String modelNamed(String name) {
    try (Deputy deputy = builder(name).build();
        Session session = deputy.newSession()) {
      return session.model();
    }
  }

  /** A tool whose result holds a picture. */
  static Tool<?> camera(boolean fails) {
    record None() {}
    return Tool.readOnly(
        "Camera",
        "Takes a picture.",
        None.class,
        unused ->
            new ToolResult(
                List.of(new Block.Words("Taken."), new Block.Image("image/png", "UElDVFVSRQ==")),
                fails,
                null));
  }
}
