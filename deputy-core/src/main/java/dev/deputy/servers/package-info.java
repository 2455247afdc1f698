/** The state of MCP servers. */
@NullMarked
package dev.deputy.mcp;

import org.jspecify.annotations.NullMarked;
