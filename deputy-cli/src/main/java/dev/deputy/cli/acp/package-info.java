/** Deputy in an editor, over version 1 of the Agent Client Protocol. */
@NullMarked
package dev.deputy.cli.acp;

import org.jspecify.annotations.NullMarked;
