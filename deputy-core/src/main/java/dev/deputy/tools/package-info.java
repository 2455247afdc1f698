/** Which tools an agent has, and those that need no package of their own. */
@NullMarked
package dev.deputy.tools;

import org.jspecify.annotations.NullMarked;
