/** Deputy's engine. The exported packages are its whole API. */
module dev.deputy {
  requires transitive org.jspecify;
  requires transitive tools.jackson.databind;
  requires com.fasterxml.classmate;
  requires com.github.victools.jsonschema.generator;
  requires com.github.victools.jsonschema.module.jackson;
  requires com.networknt.schema;
  requires de.siegmar.fastcsv;
  requires transitive okhttp3;
  requires okhttp3.sse;
  requires okhttp3.tls;
  requires okio;
  requires org.eclipse.jgit;
  requires org.jsoup;
  requires org.snakeyaml.engine;
  requires software.amazon.eventstream;

  exports dev.deputy;
  exports dev.deputy.base;
  exports dev.deputy.batch;
  exports dev.deputy.definition;
  exports dev.deputy.event;
  exports dev.deputy.model;
  exports dev.deputy.spi;
  exports dev.deputy.stored;
  exports dev.deputy.tool;

  uses dev.deputy.Cluster.Factory;
  uses dev.deputy.spi.Documents;
  uses dev.deputy.spi.Tracer.Factory;
  uses dev.deputy.spi.McpConnection.Factory;
  uses dev.deputy.spi.SqlEngine;
}
