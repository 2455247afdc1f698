package dev.deputy.base;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Maps records to JSON and back, and to the JSON Schema that a model is shown. A {@code @Nullable}
 * component is optional. A record under a sealed interface carries its name as {@code type}.
 */
final class Records {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  record Part(String name, RecordComponent component, String doc, boolean optional) {}

  private record Shape(@Nullable String tag, List<Part> parts, Constructor<?> constructor) {}

  private static final ClassValue<String> TAGS =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          Doc doc = type.getAnnotation(Doc.class);
          return doc == null || doc.name().isEmpty() ? type.getSimpleName() : doc.name();
        }
      };

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          List<Part> parts = new ArrayList<>();
          List<Class<?>> types = new ArrayList<>();
          for (RecordComponent component : type.getRecordComponents()) {
            Doc doc = component.getAnnotation(Doc.class);
            component.getAccessor().setAccessible(true);
            String name = doc == null || doc.name().isEmpty() ? component.getName() : doc.name();
            parts.add(
                new Part(
                    name,
                    component,
                    doc == null ? "" : doc.value(),
                    component.getAnnotatedType().isAnnotationPresent(Nullable.class)));
            types.add(component.getType());
          }
          boolean tagged = Arrays.stream(type.getInterfaces()).anyMatch(Class::isSealed);
          try {
            Constructor<?> constructor =
                type.getDeclaredConstructor(types.toArray(new Class<?>[0]));
            constructor.setAccessible(true);
            return new Shape(tagged ? TAGS.get(type) : null, parts, constructor);
          } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  private static final ClassValue<Boolean> ANNOTATED =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          boolean own =
              type.getName().startsWith("dev.deputy.")
                  && type.getProtectionDomain().equals(Records.class.getProtectionDomain());
          return !own
              && (type.isRecord() || type.isEnum() || type.isInterface())
              && Stream.<AnnotatedElement[]>of(
                      new Class<?>[] {type},
                      type.getInterfaces(),
                      type.getDeclaredFields(),
                      type.getDeclaredMethods(),
                      type.getDeclaredConstructors())
                  .flatMap(Stream::of)
                  .flatMap(element -> Stream.of(element.getAnnotations()))
                  .anyMatch(
                      annotation ->
                          annotation.annotationType().isAnnotationPresent(JacksonAnnotation.class));
        }
      };

  private Records() {}

  /** Whether it is a user's type with Jackson's annotations, which only Jackson can honour. */
  static boolean isAnnotated(Class<?> type) {
    return ANNOTATED.get(type);
  }

  static JsonNode toJson(@Nullable Object value) {
    // The commonest kinds skip the switch, whose first use generates a class.
    if (value instanceof String text) {
      return NODES.stringNode(text);
    }
    if (value instanceof JsonNode node) {
      return node;
    }
    if (value instanceof Collection<?> items) {
      ArrayNode array = NODES.arrayNode();
      items.forEach(item -> array.add(toJson(item)));
      return array;
    }
    return switch (value) {
      case null -> NODES.nullNode();
      case Integer number -> NODES.numberNode(number.intValue());
      case Long number -> NODES.numberNode(number.longValue());
      case Double number -> NODES.numberNode(number.doubleValue());
      case BigDecimal number -> DecimalNode.valueOf(number);
      case Boolean flag -> NODES.booleanNode(flag);
      case Enum<?> constant when !isAnnotated(constant.getDeclaringClass()) ->
          NODES.stringNode(name(constant));

      case Map<?, ?> map -> {
        ObjectNode object = NODES.objectNode();
        map.forEach((key, item) -> object.set(String.valueOf(key), toJson(item)));
        yield object;
      }
      case Record record when !isAnnotated(record.getClass()) -> recordToJson(record);
      case Path path -> NODES.stringNode(path.toString());
      default -> JacksonTypes.MAPPER.valueToTree(value);
    };
  }

  private static JsonNode recordToJson(Record record) {
    Shape shape = SHAPES.get(record.getClass());
    ObjectNode object = NODES.objectNode();
    if (shape.tag != null) {
      object.put("type", shape.tag);
    }
    try {
      for (Part part : shape.parts) {
        Object value = part.component.getAccessor().invoke(record);
        if (value != null) {
          object.set(part.name, toJson(value));
        }
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return object;
  }

  /** Builds a value, or throws a {@link DeputyException} that names the member at fault. */
  static <T> T fromJson(JsonNode json, Class<T> type) {
    return type.cast(bind(json, type, "the input"));
  }

  private static Object bind(JsonNode json, Type generic, String name) {
    Class<?> type = raw(generic);
    if (JsonNode.class.isAssignableFrom(type)) {
      expect(type.isInstance(json), name, "an object");
      return json;
    }
    if (type == List.class) {
      expect(json.isArray(), name, "a list");
      List<Object> items = new ArrayList<>();
      json.forEach(item -> items.add(bind(item, argument(generic, 0), "each item of " + name)));
      return List.copyOf(items);
    }
    if (type == Map.class && argument(generic, 0).equals(String.class)) {
      expect(json.isObject(), name, "an object");
      Map<String, Object> map = new LinkedHashMap<>();
      json.properties()
          .forEach(e -> map.put(e.getKey(), bind(e.getValue(), argument(generic, 1), e.getKey())));
      return map;
    }
    if (isAnnotated(type)) {
      try {
        expect(!json.isNull(), name, "a value");
        return JacksonTypes.MAPPER.treeToValue(json, JacksonTypes.MAPPER.constructType(generic));
      } catch (JacksonException e) {
        throw new DeputyException(
            name + " does not fit " + type.getSimpleName() + ": " + e.getOriginalMessage(), e);
      }
    }
    if (type.isInterface() && type.isSealed()) {
      for (Class<?> kind : type.getPermittedSubclasses()) {
        if (TAGS.get(kind).equals(Json.text(json, "type"))) {
          return bind(json, kind, name);
        }
      }
      throw new DeputyException(name + " has the unknown type '" + Json.text(json, "type") + "'");
    }
    return type.isRecord()
        ? bindRecord(json, SHAPES.get(type), name)
        : bindScalar(json, generic, name);
  }

  private static Object bindRecord(JsonNode json, Shape shape, String name) {
    expect(json.isObject(), name, "a JSON object");
    @Nullable Object[] values = new Object[shape.parts.size()];
    for (int i = 0; i < values.length; i++) {
      Part part = shape.parts.get(i);
      if (json.hasNonNull(part.name)) {
        values[i] = bind(json.path(part.name), part.component.getGenericType(), part.name);
      } else if (!part.optional()) {
        throw new DeputyException(part.name + " is required");
      }
    }
    try {
      return shape.constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new DeputyException(DeputyException.describe(requireNonNullElse(e.getCause(), e)), e);
    }
  }

  /** Small models quote numbers and booleans, so scalars are read from their text. */
  private static Object bindScalar(JsonNode json, Type generic, String name) {
    Class<?> type = raw(generic);
    String text = Json.text(json);
    try {
      if (text != null) {
        if (type == String.class) {
          return text;
        }
        if (type == int.class || type == Integer.class) {
          return new BigDecimal(text).intValueExact();
        }
        if (type == long.class || type == Long.class) {
          return new BigDecimal(text).longValueExact();
        }
        if (type == double.class || type == Double.class) {
          return Double.valueOf(text);
        }
        if (type == Path.class) {
          return Path.of(text);
        }
        if (type == boolean.class || type == Boolean.class) {
          expect(
              text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"),
              name,
              "true or false");
          return Boolean.valueOf(text);
        }
      }
      if (type.isEnum()) {
        Object constant = text == null ? null : constant(type, text);
        if (constant == null) {
          throw new DeputyException(name + " must be one of " + String.join(", ", names(type)));
        }
        return constant;
      }
      expect(text != null || type != String.class, name, "a string");
      return JacksonTypes.MAPPER.treeToValue(json, JacksonTypes.MAPPER.constructType(generic));
    } catch (NumberFormatException | ArithmeticException | JacksonException e) {
      throw new DeputyException(name + " must be a valid " + type.getSimpleName(), e);
    }
  }

  static List<Part> parts(Class<?> record) {
    return SHAPES.get(record).parts;
  }

  /** The constant that this text names, whatever its letter case and separators, or null. */
  static <E> @Nullable E constant(Class<E> type, String text) {
    for (E constant : type.getEnumConstants()) {
      if (Text.key(((Enum<?>) constant).name()).equals(Text.key(text))) {
        return constant;
      }
    }
    return null;
  }

  static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  static List<String> names(Class<?> type) {
    return Arrays.stream(type.getEnumConstants())
        .map(constant -> name((Enum<?>) constant))
        .toList();
  }

  static Class<?> raw(Type type) {
    if (type instanceof java.lang.reflect.WildcardType wildcard) {
      return raw(wildcard.getUpperBounds()[0]);
    }
    return type instanceof ParameterizedType generic
        ? raw(generic.getRawType())
        : type instanceof Class<?> plain ? plain : Object.class;
  }

  static Type argument(Type type, int index) {
    return type instanceof ParameterizedType generic
        ? generic.getActualTypeArguments()[index]
        : Object.class;
  }

  private static void expect(boolean holds, String name, String what) {
    if (!holds) {
      throw new DeputyException(name + " must be " + what);
    }
  }
}
