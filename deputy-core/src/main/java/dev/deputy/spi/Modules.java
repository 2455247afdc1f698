package dev.deputy.spi;

import dev.deputy.base.Disk;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the optional modules. A library has them on its class path; the launcher keeps them in a
 * folder, where they cost nothing at start.
 */
public final class Modules {
  private static final ClassLoader LOADER = loader();

  private static final Map<Class<?>, Optional<?>> FOUND = new ConcurrentHashMap<>();

  private Modules() {}

  public static <T> Optional<T> find(Class<T> service) {
    return FOUND
        .computeIfAbsent(service, unused -> ServiceLoader.load(service, LOADER).findFirst())
        .map(service::cast);
  }

  private static ClassLoader loader() {
    String folder = System.getProperty("deputy.modules");
    List<URL> jars = new ArrayList<>();
    for (Path jar :
        folder == null
            ? List.<Path>of()
            : Disk.list(Path.of(folder)).stream()
                .filter(file -> Disk.name(file).endsWith(".jar"))
                .toList()) {
      try {
        jars.add(jar.toUri().toURL());
      } catch (MalformedURLException e) {
        throw new UncheckedIOException(e);
      }
    }
    return new URLClassLoader(jars.toArray(new URL[0]), Modules.class.getClassLoader());
  }
}
