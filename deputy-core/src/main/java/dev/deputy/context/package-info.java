/** What an agent is told besides its prompt: instructions, skills, memory and plugins. */
@NullMarked
package dev.deputy.context;

import org.jspecify.annotations.NullMarked;
