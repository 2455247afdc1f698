/** Connections to MCP servers, on the official Java SDK. */
@NullMarked
package dev.deputy.mcp;

import org.jspecify.annotations.NullMarked;
