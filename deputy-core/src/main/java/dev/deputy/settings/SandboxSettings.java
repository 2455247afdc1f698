package dev.deputy.settings;

import java.util.List;

/**
 * The {@code sandbox} setting.
 *
 * @param enabled whether every agent's commands are confined
 * @param required whether a session refuses to start without a sandbox
 * @param replacesApproval whether a confined command runs unasked
 * @param network whether a confined command may use the network
 */
public record SandboxSettings(
    boolean enabled,
    boolean required,
    boolean replacesApproval,
    boolean network,
    List<String> allowWrite,
    List<String> denyRead,
    List<String> denyWrite) {}
