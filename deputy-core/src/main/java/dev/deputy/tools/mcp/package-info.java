/** The tools of MCP servers, and one agent's connections. */
@NullMarked
package dev.deputy.tools.mcp;

import org.jspecify.annotations.NullMarked;
