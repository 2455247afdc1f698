/** The state of MCP servers. */
@NullMarked
package dev.deputy.servers;

import org.jspecify.annotations.NullMarked;
