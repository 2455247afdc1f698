package dev.deputy.cli;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/**
 * Ends the process at once. {@code System.exit} waits 300 ms for threads in native code, and the
 * JDK's socket poller for virtual threads always is in native code.
 */
final class Exit {
  private Exit() {}

  static MethodHandle link() {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow("_exit"),
        FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT));
  }

  /** Everything must be flushed and closed already: no shutdown hook runs. */
  static void now(int code) {
    try {
      link().invokeExact(code);
    } catch (Throwable unlinkable) {
      System.exit(code);
    }
  }
}
