/** Skills and commands: finding, reading and filling in their files. */
@NullMarked
package dev.deputy.skill;

import org.jspecify.annotations.NullMarked;
