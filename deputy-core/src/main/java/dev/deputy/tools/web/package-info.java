/** The tools that fetch and search the web. */
@NullMarked
package dev.deputy.tools.web;

import org.jspecify.annotations.NullMarked;
