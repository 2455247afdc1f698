package dev.deputy.definition;

/** One effective value of an agent, and where it came from. */
public record Setting(String field, String value, String source) {}
