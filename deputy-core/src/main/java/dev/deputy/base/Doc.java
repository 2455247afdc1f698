package dev.deputy.base;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes a record component to the model, in the JSON Schema made from that record. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.TYPE})
public @interface Doc {
  String value() default "";

  /**
   * The JSON name, where it cannot be the component's own. On a record under a sealed interface,
   * its {@code type}.
   */
  String name() default "";
}
