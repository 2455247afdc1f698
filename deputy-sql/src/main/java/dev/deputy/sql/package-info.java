/** SQL for the Read tool, on DuckDB. */
@NullMarked
package dev.deputy.sql;

import org.jspecify.annotations.NullMarked;
