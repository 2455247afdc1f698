package dev.deputy.definition;

/** An MCP server's state, for people: {@code pending}, {@code connected} or {@code failed}. */
public record ServerStatus(String name, String origin, String status, int tools, String error) {}
