package dev.deputy.cli;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shape that docs/architecture.md describes. */
class ArchitectureTest {
  private static final JavaClasses CORE = classes("core");
  private static final Set<String> EXPORTED =
      ModuleFinder.of(built("core"))
          .find("dev.deputy")
          .orElseThrow()
          .descriptor()
          .exports()
          .stream()
          .map(ModuleDescriptor.Exports::source)
          .collect(toSet());

  /** What each internal package may use, besides the exported types, {@code util} and itself. */
  private static final String ARROWS =
      """
      session: changes loop guard tools context ports resolve project journal provider permission hook settings worktree
      loop: ports resolve project journal provider hook settings
      guard: changes ports resolve project journal provider permission hook settings process
      tools: tables changes ports resolve project journal provider permission hook settings skill plugin servers process
      context: changes ports resolve project journal provider permission plugin tools
      ports: resolve journal provider permission hook skill
      resolve: project provider permission hook settings
      project: catalog plugin skill servers worktree journal provider permission hook settings process
      batchrun: tools tables
      journal: changes provider settings
      skill: catalog
      servers: permission settings
      hook: permission process
      permission: settings process
      plugin: catalog skill hook settings process
      worktree: process
      """;

  private static Path built(String module) {
    return Path.of(System.getProperty("deputy.root"), "deputy-" + module, "target", "classes");
  }

  private static JavaClasses classes(String module) {
    return new ClassFileImporter().importPath(built(module));
  }

  private static String part(JavaClass type) {
    return type.getPackageName().replaceFirst("^dev\\.deputy\\.(\\w+).*", "$1");
  }

  private static Stream<JavaClass> internalsUsedBy(JavaClass type) {
    return type.getDirectDependenciesFromSelf().stream()
        .map(dependency -> dependency.getTargetClass().getBaseComponentType())
        .filter(
            target ->
                CORE.contain(target.getName()) && !EXPORTED.contains(target.getPackageName()));
  }

  @Test
  void internalPackagesFollowTheArrows() {
    Set<String> allowed =
        ARROWS
            .lines()
            .map(line -> line.split(": "))
            .flatMap(line -> Stream.of(line[1].split(" ")).map(target -> line[0] + " -> " + target))
            .collect(toSet());
    assertThat(
            CORE.stream()
                .filter(type -> !EXPORTED.contains(type.getPackageName()))
                .flatMap(
                    type ->
                        internalsUsedBy(type)
                            .map(ArchitectureTest::part)
                            .filter(target -> !target.equals("util") && !target.equals(part(type)))
                            .map(target -> part(type) + " -> " + target))
                .collect(toSet()))
        .containsExactlyInAnyOrderElementsOf(allowed);
  }

  @Test
  void packagesHaveNoCycles() {
    for (String module : List.of("core", "cli")) {
      slices().matching("dev.(**)").should().beFreeOfCycles().check(classes(module));
    }
  }

  @Test
  void theEnginesClassesHaveNoCycles() {
    Set<String> engine = Set.of("session", "loop", "guard", "tools", "context", "ports", "resolve");
    slices()
        .assignedFrom(
            new SliceAssignment() {
              @Override
              public SliceIdentifier getIdentifierOf(JavaClass type) {
                return engine.contains(part(type))
                    ? SliceIdentifier.of(type.getName().replaceFirst("\\$.*", ""))
                    : SliceIdentifier.ignore();
              }

              @Override
              public String getDescription() {
                return "top-level classes of the engine";
              }
            })
        .should()
        .beFreeOfCycles()
        .check(CORE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"cli", "testkit", "mcp", "documents", "sql", "temporal", "otel", "langchain4j"})
  void frontEndsAndAddOnsUseOnlyExportedTypes(String module) {
    assertThat(classes(module))
        .isNotEmpty()
        .allSatisfy(type -> assertThat(internalsUsedBy(type)).as(type.getName()).isEmpty());
  }
}
