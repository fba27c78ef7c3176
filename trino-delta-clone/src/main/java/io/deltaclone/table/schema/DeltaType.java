package io.deltaclone.table.schema;

import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;

/**
 * A column type of the Delta protocol. {@link SchemaJson} reads and writes its JSON form.
 */
public sealed interface DeltaType
        permits DeltaStruct,
                DeltaType.ArrayOf,
                DeltaType.Decimal,
                DeltaType.MapOf,
                DeltaType.Primitive,
                DeltaType.Unknown
{
    enum Primitive
            implements DeltaType
    {
        BOOLEAN,
        BYTE,
        SHORT,
        INTEGER,
        LONG,
        FLOAT,
        DOUBLE,
        STRING,
        BINARY,
        DATE,
        TIMESTAMP,
        TIMESTAMP_NTZ,
        VARIANT,
        VOID;

        public String deltaName()
        {
            return name().toLowerCase(ENGLISH);
        }
    }

    record Decimal(int precision, int scale)
            implements DeltaType {}

    record ArrayOf(DeltaType element, boolean containsNull)
            implements DeltaType {}

    record MapOf(DeltaType key, DeltaType value, boolean valueContainsNull)
            implements DeltaType {}

    /**
     * A type that this connector does not know. It is kept so that the error can name it.
     */
    record Unknown(String json)
            implements DeltaType {}

    /**
     * This type and every type within it.
     */
    default Stream<DeltaType> flatten()
    {
        Stream<DeltaType> children = switch (this) {
            case ArrayOf array -> Stream.of(array.element());
            case MapOf map -> Stream.of(map.key(), map.value());
            case DeltaStruct struct -> struct.fields().stream().map(DeltaField::type);
            case Primitive _, Decimal _, Unknown _ -> Stream.empty();
        };
        return Stream.concat(Stream.of(this), children.flatMap(DeltaType::flatten));
    }
}
