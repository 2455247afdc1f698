/** What an agent is told. */
@NullMarked
package dev.deputy.context;

import org.jspecify.annotations.NullMarked;
