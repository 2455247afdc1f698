package dev.deputy.loop;

import static java.util.stream.Collectors.joining;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.deputy.base.DeputyException;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** JSON Schema checks. The library loads only when an agent has a schema. */
public final class OutputSchemas {
  private OutputSchemas() {}

  /** What is wrong with the value; empty if it fits. */
  static String faults(JsonNode schema, JsonNode value) {
    return compile(schema).validate(value).stream()
        .limit(10)
        .map(fault -> "$" + fault.getInstanceLocation() + ": " + fault.getMessage())
        .collect(joining("; "));
  }

  /** Throws if the schema itself is unusable, before anything is spent on it. */
  public static void check(JsonNode schema) {
    compile(schema);
  }

  private static Schema compile(JsonNode schema) {
    if (Stream.of("$ref", "$dynamicRef")
        .flatMap(key -> schema.findValues(key).stream())
        .anyMatch(target -> target.isString() && !target.stringValue().startsWith("#"))) {
      throw new DeputyException(
          "The output schema refers to another document. Put the part that it needs under $defs.");
    }
    try {
      Schema compiled =
          SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(schema);
      compiled.initializeValidators();
      return compiled;
    } catch (RuntimeException e) {
      throw new DeputyException(
          "The output schema is not valid: " + DeputyException.describe(e), e);
    }
  }
}
