/** Any LangChain4j streaming chat model as a provider. */
@NullMarked
package dev.deputy.langchain4j;

import org.jspecify.annotations.NullMarked;
