package dev.deputy.session;

import static java.util.Objects.requireNonNull;

import dev.deputy.ports.Cancellation;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Runs what a caller asks for that may block, such as a prompt's hooks. Stopping the session
 * cancels it, and closing waits for it.
 */
record Errands(CommandQueue commands, SessionThreads threads) {
  @SuppressWarnings("unchecked") // the work throws no other checked exception
  <T, E extends Exception> T run(Cancellation.Work<T, E> work) throws E, InterruptedException {
    var errand = new Cancellation();
    commands.submit(new Command.BeginErrand(errand));
    var task =
        new FutureTask<T>(
            () -> {
              try {
                return errand.call(work);
              } finally {
                commands.submit(new Command.EndErrand(errand));
              }
            });
    threads.start("errand", task);
    try {
      return task.get();
    } catch (InterruptedException e) {
      errand.stop(Cancellation.Stop.INTERRUPTED);
      throw e;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      if (e.getCause() instanceof InterruptedException) {
        throw StoppedException.beforeStart();
      }
      throw (E) requireNonNull(e.getCause());
    }
  }
}
