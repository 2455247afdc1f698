package dev.deputy.project;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.process.Git;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A short picture of a repository's state. */
public final class GitStatus {
  private static final int MAX_LINES = 40;

  private GitStatus() {}

  /** Empty outside a repository, or without git. */
  public static String of(Path cwd, Map<String, String> env) {
    try {
      if (Disk.repositoryRoot(cwd) == null) {
        return "";
      }
      List<String> lines =
          new Git(cwd, env)
              .run("status", "--short", "--branch", "--ignore-submodules=dirty")
              .lines()
              .toList();
      return "git status at this moment:\n"
          + lines.stream().limit(MAX_LINES).collect(joining("\n"))
          + (lines.size() > MAX_LINES ? "\nand " + (lines.size() - MAX_LINES) + " more" : "");
    } catch (IOException e) {
      return "";
    }
  }
}
