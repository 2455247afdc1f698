/** The two built-in wire protocols, and the choice of a model by name. */
@NullMarked
package dev.deputy.provider;

import org.jspecify.annotations.NullMarked;
