package dev.deputy.cli;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("Test"))
          .importPackages("dev.deputy");

  @Test
  void packagesHaveNoCycles() {
    SlicesRuleDefinition.slices().matching("dev.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void frontEndsHaveNoBackDoorIntoTheEngine() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideInAPackage("dev.deputy.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.deputy.run..")
        .check(CLASSES);
  }
}
