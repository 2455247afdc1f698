/**
 * MCP servers as the engine sees them: their configuration, state and tools. The protocol is in
 * deputy-mcp.
 */
@NullMarked
package dev.deputy.server;

import org.jspecify.annotations.NullMarked;
