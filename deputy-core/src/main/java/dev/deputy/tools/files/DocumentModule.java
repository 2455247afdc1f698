package dev.deputy.tools.files;

import dev.deputy.base.DeputyException;
import dev.deputy.spi.Documents;
import dev.deputy.spi.Modules;
import java.nio.file.Path;

/** Finds the optional module that reads and writes documents. */
public final class DocumentModule {
  private DocumentModule() {}

  public static Documents neededBy(Path file) {
    return Modules.find(Documents.class)
        .orElseThrow(
            () ->
                new DeputyException(
                    file + " needs the deputy-documents module on the class path."));
  }
}
