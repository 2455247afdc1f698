package dev.deputy.base;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.Nulls;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.CustomPropertyDefinition;
import com.github.victools.jsonschema.generator.MemberScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import com.github.victools.jsonschema.module.jackson.JacksonOption;
import com.github.victools.jsonschema.module.jackson.JacksonSchemaModule;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Binds and describes the types that carry Jackson's annotations, and others such as dates. It
 * loads only when one appears.
 */
final class JacksonTypes {
  static final JsonMapper MAPPER =
      JsonMapper.builder()
          .annotationIntrospector(new Components())
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
              DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

  /** Makes {@link Doc} and {@code @Nullable} mean to Jackson what they mean in any other record. */
  private static final class Components extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    @Override
    public Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
      return component(member)
          .map(
              part -> isRequired(part) && !part.getAccessor().isAnnotationPresent(JsonIgnore.class))
          .orElseGet(() -> super.hasRequiredMarker(config, member));
    }

    @Override
    public PropertyName findNameForSerialization(MapperConfig<?> config, Annotated member) {
      return documentedName(member).orElseGet(() -> super.findNameForSerialization(config, member));
    }

    @Override
    public PropertyName findNameForDeserialization(MapperConfig<?> config, Annotated member) {
      return documentedName(member)
          .orElseGet(() -> super.findNameForDeserialization(config, member));
    }

    @Override
    public JsonSetter.Value findSetterInfo(MapperConfig<?> config, Annotated annotated) {
      JsonSetter.Value own = super.findSetterInfo(config, annotated);
      return own.nonDefaultValueNulls() == null
              && annotated instanceof AnnotatedMember member
              && Boolean.TRUE.equals(hasRequiredMarker(config, member))
          ? own.withValueNulls(Nulls.FAIL)
          : own;
    }

    private static Optional<PropertyName> documentedName(Annotated annotated) {
      return annotated instanceof AnnotatedMember member
          ? component(member)
              .map(part -> part.getAnnotation(Doc.class))
              .map(Doc::name)
              .filter(name -> !name.isEmpty())
              .map(PropertyName::construct)
          : Optional.empty();
    }
  }

  private JacksonTypes() {}

  static ObjectNode schema(Type type, boolean allowsNull) {
    var config =
        new SchemaGeneratorConfigBuilder(
                MAPPER, SchemaVersion.DRAFT_2020_12, OptionPreset.PLAIN_JSON)
            .with(Option.INLINE_ALL_SCHEMAS, Option.MAP_VALUES_AS_ADDITIONAL_PROPERTIES)
            .without(Option.SCHEMA_VERSION_INDICATOR);
    config
        .forFields()
        .withRequiredCheck(field -> component(field).filter(JacksonTypes::isRequired).isPresent())
        .withNullableCheck(
            field -> allowsNull && component(field).filter(part -> !isRequired(part)).isPresent())
        .withPropertyNameOverrideResolver(
            field ->
                documented(
                    field.getDeclaringType().getErasedType(), field.getDeclaredName(), Doc::name))
        .withDescriptionResolver(
            field ->
                field.isFakeContainerItemScope()
                    ? null
                    : documented(
                        field.getDeclaringType().getErasedType(),
                        field.getDeclaredName(),
                        Doc::value));
    config
        .forFields()
        .withCustomDefinitionProvider(
            (field, context) ->
                Optional.ofNullable(field.getAnnotationConsideringFieldAndGetter(JsonFormat.class))
                    .map(JsonFormat::pattern)
                    .filter(pattern -> !pattern.isEmpty() && !field.isContainerType())
                    .map(
                        pattern ->
                            new CustomPropertyDefinition(
                                Json.object(
                                    "type", "string", "description", "In the form " + pattern)))
                    .orElse(null));
    config
        .forTypesInGeneral()
        .withCustomDefinitionProvider(JacksonTypes::scalar)
        .withSubtypeResolver(
            (parent, context) ->
                parent.getErasedType().isInterface()
                        && parent.getErasedType().isSealed()
                        && Records.isAnnotated(parent.getErasedType())
                    ? Stream.of(parent.getErasedType().getPermittedSubclasses())
                        .map(kind -> context.getTypeContext().resolveSubtype(parent, kind))
                        .toList()
                    : null);
    config.with(new JacksonSchemaModule(JacksonOption.RESPECT_JSONPROPERTY_ORDER));
    try {
      return new SchemaGenerator(config.build()).generateSchema(type);
    } catch (IllegalArgumentException e) {
      throw new DeputyException(type.getTypeName() + " has no JSON Schema: " + e.getMessage(), e);
    }
  }

  /** The types that Jackson writes as one value, and the generator would take apart. */
  private static @Nullable CustomDefinition scalar(
      ResolvedType type, SchemaGenerationContext context) {
    Class<?> plain = type.getErasedType();
    if (plain.isEnum() || plain == Path.class) {
      ObjectNode schema =
          plain.isEnum()
              ? Json.object(
                  "enum",
                  Stream.of(plain.getEnumConstants()).<JsonNode>map(MAPPER::valueToTree).toList())
              : Json.object();
      return new CustomDefinition(
          schema.put("type", schema.path("enum").path(0).isNumber() ? "number" : "string"), true);
    }
    return Stream.of(plain.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(JsonValue.class))
        .findFirst()
        .map(
            method ->
                new CustomDefinition(
                    context.createDefinition(
                        context.getTypeContext().resolve(method.getGenericReturnType())),
                    true))
        .orElse(null);
  }

  private static boolean isRequired(RecordComponent component) {
    return !component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }

  private static Optional<RecordComponent> component(AnnotatedMember member) {
    RecordComponent[] all = member.getDeclaringClass().getRecordComponents();
    return all != null
            && member instanceof AnnotatedParameter parameter
            && parameter.getOwner().getParameterCount() == all.length
        ? Optional.of(all[parameter.getIndex()])
        : component(member.getDeclaringClass(), member.getName());
  }

  private static Optional<RecordComponent> component(MemberScope<?, ?> field) {
    return field.isFakeContainerItemScope()
        ? Optional.empty()
        : component(field.getDeclaringType().getErasedType(), field.getDeclaredName());
  }

  private static Optional<RecordComponent> component(Class<?> owner, String name) {
    return Stream.ofNullable(owner.getRecordComponents())
        .flatMap(Stream::of)
        .filter(part -> part.getName().equals(name))
        .findFirst();
  }

  private static @Nullable String documented(
      Class<?> owner, String name, Function<Doc, String> part) {
    return component(owner, name)
        .map(component -> component.getAnnotation(Doc.class))
        .map(part)
        .filter(text -> !text.isEmpty())
        .orElse(null);
  }
}
