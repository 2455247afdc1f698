/** Tables as people keep them: finding the header, typing the columns, and computing on them. */
@NullMarked
package dev.deputy.tables;

import org.jspecify.annotations.NullMarked;
