package dev.deputy.ports;

import java.nio.file.Path;

/** What one agent is told besides its history. */
public interface Context {
  void beforeRequest();

  /**
   * Instructions for a subfolder, and rules and skills for certain paths, arrive when a file there
   * is first read or written.
   */
  void afterUsing(Path file);
}
