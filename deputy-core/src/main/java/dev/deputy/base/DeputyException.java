package dev.deputy.base;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;

/** A fault that the user can fix. Its message names the cause and the fix, and is shown as is. */
public class DeputyException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DeputyException(String message) {
    super(message);
  }

  public DeputyException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Says what went wrong in words; many I/O exceptions carry only a path. */
  public static String describe(Throwable fault) {
    return switch (fault) {
      case UncheckedIOException e -> describe(requireNonNull(e.getCause()));
      case NoSuchFileException e -> e.getFile() + " does not exist";
      case AccessDeniedException e -> "no permission to open " + e.getFile();
      case FileAlreadyExistsException e -> e.getFile() + " already exists";
      case NotDirectoryException e -> e.getFile() + " is not a folder";
      default -> requireNonNullElse(fault.getMessage(), fault.getClass().getSimpleName());
    };
  }
}
