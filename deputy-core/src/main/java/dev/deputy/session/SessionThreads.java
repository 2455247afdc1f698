package dev.deputy.session;

import org.jspecify.annotations.Nullable;

/** Starts one session's threads, and knows them again, with those that they start in turn. */
final class SessionThreads {
  private static final ThreadLocal<@Nullable SessionThreads> OWNER = new InheritableThreadLocal<>();

  Thread start(String name, Runnable work) {
    return Thread.ofVirtual()
        .name("deputy-" + name)
        .start(
            () -> {
              OWNER.set(this);
              work.run();
            });
  }

  /** For the program's own code, which may wait for the session. */
  static void startOutside(Runnable work) {
    Thread.ofVirtual().inheritInheritableThreadLocals(false).start(work);
  }

  boolean includeCurrent() {
    return equals(OWNER.get());
  }
}
