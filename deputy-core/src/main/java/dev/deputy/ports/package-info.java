/** What the loop, the gates and the tools may use of their agent and session. */
@NullMarked
package dev.deputy.ports;

import org.jspecify.annotations.NullMarked;
