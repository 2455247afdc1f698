package dev.deputy.definition;

/** A skill or command that the user can run as {@code /name}, or that only the model can load. */
public record SkillInfo(String name, String description, String argumentHint, boolean isForUser) {}
