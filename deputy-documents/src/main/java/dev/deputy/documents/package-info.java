/** The Read tool's support for office documents, pictures and legacy encodings. */
@NullMarked
package dev.deputy.documents;

import org.jspecify.annotations.NullMarked;
