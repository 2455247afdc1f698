package dev.deputy.ports;

import java.util.List;

/** What an agent may ask its session to change. */
public interface Control {
  /** Stops this agent and all below it, as a hook can demand. */
  void halt(String cause);

  void enterPlanMode();

  void leavePlanMode();

  /** Adds allow rules for the rest of the session. */
  void allow(List<String> rules);
}
