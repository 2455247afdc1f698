package dev.deputy.util;

import dev.deputy.base.Disk;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * Finds the optional modules. A library has them on its class path; the launcher keeps them in a
 * folder, where they cost nothing at start.
 */
public final class Modules {
  private static final ClassLoader LOADER = loader();

  private Modules() {}

  public static <T> Optional<T> find(Class<T> service) {
    return ServiceLoader.load(service, LOADER).findFirst();
  }

  private static ClassLoader loader() {
    String folder = System.getProperty("deputy.modules");
    List<URL> jars = new ArrayList<>();
    for (Path jar : folder == null ? List.<Path>of() : Disk.list(Path.of(folder))) {
      try {
        jars.add(jar.toUri().toURL());
      } catch (MalformedURLException e) {
        throw new UncheckedIOException(e);
      }
    }
    return new URLClassLoader(jars.toArray(new URL[0]), Modules.class.getClassLoader());
  }
}
