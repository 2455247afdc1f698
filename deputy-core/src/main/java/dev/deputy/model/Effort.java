package dev.deputy.model;

/** How hard a model should think. */
public enum Effort {
  LOW,
  MEDIUM,
  HIGH,
  XHIGH,
  MAX
}
