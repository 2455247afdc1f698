package dev.deputy.temporal;

/** All that passes through Temporal for one item. The task itself stays in the session's folder. */
public record Ticket(String session, String agent) {}
