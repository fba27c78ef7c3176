package io.deltaclone.trino.types;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import io.trino.spi.type.TypeOperators;
import io.trino.spi.type.VariantType;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;

/**
 * The types under which the engine is shown a table's columns. All below {@code trino} works with the stored types of {@link TrinoTypes}.
 * Where the shown ones say less, a row that is only moved takes its stored values along in a hidden struct.
 */
public final class TypeMapping
{
    private static final String STORED_VALUES = "$stored_values";

    private final boolean compatible;
    private final Type json;
    private final TypeOperators operators;

    @Inject
    TypeMapping(TypeConfig config, TypeManager types)
    {
        this.compatible = config.getMapping() == TypeConfig.Mapping.COMPATIBLE;
        this.json = types.fromSqlType(StandardTypes.JSON);
        this.operators = types.getTypeOperators();
    }

    public Type shown(DeltaType type)
    {
        if (!differs(type)) {
            return TrinoTypes.toTrino(type);
        }
        return switch (type) {
            case DeltaStruct struct -> RowType.from(
                    Lists.transform(struct.fields(), field -> RowType.field(field.name(), shown(field.type()))));
            case ArrayOf array -> new ArrayType(shown(array.element()));
            case MapOf map -> new MapType(shown(map.key()), shown(map.value()), operators);
            default -> type == Primitive.VARIANT ? json : TIMESTAMP_TZ_MILLIS;
        };
    }

    public Type shown(Column column)
    {
        return differs(column) ? shown(column.leaf().type()) : column.type();
    }

    public ColumnMetadata describe(Column column)
    {
        return ColumnMetadata.builderFrom(column.metadata()).setType(shown(column)).build();
    }

    /**
     * A type that a statement names, as one that {@link TrinoTypes#toDelta} takes.
     */
    public Type storable(Type type)
    {
        if (!compatible) {
            return type;
        }
        return switch (type) {
            case RowType row -> RowType.from(
                    Lists.transform(row.getFields(), field -> new RowType.Field(field.getName(), storable(field.getType()))));
            case ArrayType array -> new ArrayType(storable(array.getElementType()));
            case MapType map -> new MapType(storable(map.getKeyType()), storable(map.getValueType()), operators);
            default -> type.equals(json) ? VariantType.VARIANT : type;
        };
    }

    public ColumnMetadata storable(ColumnMetadata column)
    {
        return ColumnMetadata.builderFrom(column).setType(storable(column.getType())).build();
    }

    public boolean differs(Column column)
    {
        return column.kind() == Column.Kind.TABLE && differs(column.leaf().type());
    }

    boolean differs(DeltaType type)
    {
        return compatible && type.flatten().anyMatch(inner -> inner == Primitive.TIMESTAMP || inner == Primitive.VARIANT);
    }

    /**
     * All that the engine knows of the table, the hidden ones last.
     */
    public List<Column> columns(TableDefinition table)
    {
        return Stream.concat(Column.all(table).stream(), storedValues(table).stream()).toList();
    }

    /**
     * The hidden column that a procedure must read beside these, if it is to write their rows back.
     */
    public Optional<Column> storedValuesFor(TableDefinition table, Collection<Column> columns)
    {
        return storedValues(table).filter(_ -> columns.stream().anyMatch(this::differs));
    }

    /**
     * {@link Column#MERGE_ROW_ID}, with the stored values as a further field.
     */
    public Column mergeRowId(TableDefinition table)
    {
        DeltaField plain = Column.MERGE_ROW_ID.field();
        return storedValues(table)
                .map(values -> Stream.concat(((DeltaStruct) plain.type()).fields().stream(), Stream.of(values.field())).toList())
                .map(fields -> new Column(plain.withType(new DeltaStruct(fields)), 0, Column.Kind.MERGE_ROW_ID))
                .orElse(Column.MERGE_ROW_ID);
    }

    /**
     * The columns whose stored values are taken along, in the order of the hidden struct.
     */
    List<DeltaField> carried(TableDefinition table)
    {
        return table.schema().fields().stream().filter(field -> differs(field.type())).toList();
    }

    TypeOperators operators()
    {
        return operators;
    }

    private Optional<Column> storedValues(TableDefinition table)
    {
        List<DeltaField> carried = carried(table);
        if (carried.isEmpty()) {
            return Optional.empty();
        }
        String name = STORED_VALUES;
        while (table.schema().field(name).isPresent()) {
            name += "_";
        }
        return Optional.of(new Column(DeltaField.of(name, new DeltaStruct(carried)), 0, Column.Kind.STORED_VALUES));
    }
}
