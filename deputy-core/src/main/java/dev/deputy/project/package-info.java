/**
 * One project as all its sessions see it: settings, trust, providers, definitions and extensions.
 */
@NullMarked
package dev.deputy.project;

import org.jspecify.annotations.NullMarked;
