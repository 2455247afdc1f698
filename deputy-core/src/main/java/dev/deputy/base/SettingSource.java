package dev.deputy.base;

/** Where settings come from, strongest first. */
public enum SettingSource {
  MANAGED,
  FLAG,
  LOCAL,
  PROJECT,
  USER
}
