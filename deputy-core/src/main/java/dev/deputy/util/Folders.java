package dev.deputy.util;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Sets of folders. */
public final class Folders {
  private Folders() {}

  /** Those that lie inside no other. */
  public static List<Path> outermost(Collection<Path> folders) {
    List<Path> kept = new ArrayList<>();
    for (Path folder :
        folders.stream().sorted(Comparator.comparingInt(Path::getNameCount)).toList()) {
      if (kept.stream().noneMatch(folder::startsWith)) {
        kept.add(folder);
      }
    }
    return kept;
  }
}
