/** The tools that fetch pages and search the web. */
@NullMarked
package dev.deputy.web;

import org.jspecify.annotations.NullMarked;
