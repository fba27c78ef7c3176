package io.deltaclone.trino.ddl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.trino.common.TableProperties;
import io.deltaclone.trino.types.TypeMapping;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ColumnPosition;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * ALTER TABLE and COMMENT on one snapshot. Each is one commit that touches no data file.
 * A column or field is named by its path, with {@code element}, {@code key} and {@code value} for the parts of arrays and maps.
 */
public final class TableAlteration
{
    private static final String CHANGE_COLUMN = "CHANGE COLUMN";

    private final ConnectorSession session;
    private final Snapshot snapshot;
    private final TypeMapping types;
    private final TableDefinition definition;

    public TableAlteration(ConnectorSession session, Snapshot snapshot, TypeMapping types)
    {
        this.types = types;
        this.session = session;
        this.snapshot = snapshot;
        this.definition = snapshot.definition();
    }

    void setProperties(Map<String, Optional<Object>> properties)
    {
        for (String fixed : List.of(TableProperties.LOCATION, TableProperties.PARTITIONED_BY)) {
            if (properties.containsKey(fixed)) {
                throw new TrinoException(NOT_SUPPORTED, "Table property %s can't be changed. Copy the rows with CREATE TABLE AS instead".formatted(fixed));
            }
        }
        Map<String, Optional<String>> changes = TableProperties.toDelta(session, properties);
        snapshot.begin("SET TBLPROPERTIES")
                .user(session)
                .definition(SettingChanges.apply(definition, changes))
                .parameter("properties", OperationParameters.json(Maps.transformValues(changes, value -> value.orElse(""))))
                .commit();
    }

    void setComment(Optional<String> comment)
    {
        begin("SET TBLPROPERTIES", definition.metadata().withDescription(comment))
                .parameter("properties", OperationParameters.json(Collections.singletonMap("comment", comment.orElse(null))))
                .commit();
    }

    void addColumn(ColumnMetadata column, ColumnPosition position)
    {
        DeltaField field = NewDefinitions.field(session, types.storable(column));
        List<DeltaField> fields = new ArrayList<>(definition.schema().fields());
        fields.add(
                switch (position) {
                    case ColumnPosition.First _ -> 0;
                    case ColumnPosition.After after -> fields.indexOf(FieldPaths.field(definition.schema(), after.columnName())) + 1;
                    case ColumnPosition.Last _ -> fields.size();
                },
                field);
        Transaction transaction = beginSchemaChange("ADD COLUMNS", List.of(field.name()), withSchema(new DeltaStruct(fields)));
        // Delta reads a column that a file lacks as null, whatever its default
        if (!field.nullable() || field.text(DeltaField.CURRENT_DEFAULT).filter(sql -> !sql.equals("NULL")).isPresent()) {
            checkNoRows(field);
            transaction.readWholeTable();
        }
        transaction.commit();
    }

    void addField(List<String> parentPath, String name, Type type, boolean ignoreExisting)
    {
        List<String> path = ImmutableList.<String>builder().addAll(parentPath).add(name).build();
        DeltaStruct schema = FieldPaths.editStruct(definition.schema(), parentPath, parent -> {
            if (parent.field(name).isEmpty()) {
                DeltaField added = DeltaField.of(name, toDelta(type));
                return new DeltaStruct(ImmutableList.<DeltaField>builder().addAll(parent.fields()).add(added).build());
            }
            if (!ignoreExisting) {
                throw new TrinoException(StandardErrorCode.COLUMN_ALREADY_EXISTS, "Field '%s' already exists".formatted(name));
            }
            return parent;
        });
        if (!schema.equals(definition.schema())) {
            dependents().checkCanAdd(path);
            beginSchemaChange("ADD COLUMNS", path, withSchema(schema)).commit();
        }
    }

    void rename(List<String> path, String newName)
    {
        dependents().checkCanRename(path);
        DeltaStruct schema = FieldPaths.editField(definition.schema(), path, field -> renamed(field, newName));
        List<String> partitionColumns = definition.metadata().partitionColumns().stream()
                .map(name -> path.size() == 1 && name.equalsIgnoreCase(path.getFirst()) ? newName : name)
                .toList();
        Metadata metadata = ListedColumns.rename(definition.metadata().withSchema(schema, partitionColumns), path, newName);
        beginSchemaChange("RENAME COLUMN", path, metadata).parameter("newColumnName", newName).commit();
    }

    void drop(List<String> path)
    {
        dependents().checkCanDrop(path);
        DeltaStruct schema = FieldPaths.editStruct(definition.schema(), path.subList(0, path.size() - 1), parent -> {
            DeltaField dropped = FieldPaths.field(parent, path.getLast());
            return new DeltaStruct(parent.fields().stream().filter(field -> !field.equals(dropped)).toList());
        });
        beginSchemaChange("DROP COLUMNS", path, ListedColumns.drop(withSchema(schema), path)).commit();
    }

    void setType(List<String> path, Type type)
    {
        TypeChange change = new TypeChange(definition, dependents());
        DeltaStruct schema = FieldPaths.editField(definition.schema(), path, field -> change.apply(path, field, toDelta(type)));
        if (!schema.equals(definition.schema())) {
            beginSchemaChange(CHANGE_COLUMN, path, change.finish(withSchema(schema))).commit();
        }
    }

    void dropNotNull(String column)
    {
        changeColumn(column, field -> field.withNullable(true));
    }

    void setColumnComment(String column, Optional<String> comment)
    {
        changeColumn(column, field -> comment.map(text -> field.with(DeltaField.COMMENT, TextNode.valueOf(text))).orElseGet(() -> field.without(DeltaField.COMMENT)));
    }

    void setDefault(String column, Optional<String> literal)
    {
        changeColumn(column, field -> literal.map(value -> DefaultValues.set(session, field, value)).orElseGet(() -> field.without(DeltaField.CURRENT_DEFAULT)));
    }

    private void changeColumn(String column, UnaryOperator<DeltaField> change)
    {
        begin(CHANGE_COLUMN, withSchema(FieldPaths.editField(definition.schema(), List.of(column), change))).parameter("columnPath", column).commit();
    }

    private Transaction beginSchemaChange(String operation, List<String> path, Metadata metadata)
    {
        Metadata mapped = definition.mapping() == ColumnMapping.NONE ? metadata : ColumnIds.assign(metadata);
        TableDefinition changed = definition.withMetadata(mapped);
        for (String reserved : PropertyChanges.CHANGE_FEED_COLUMNS) {
            if (changed.schema().field(reserved).isPresent() && changed.setting(TableSetting.CHANGE_DATA_FEED)) {
                throw new TrinoException(DELTA_CLONE_INVALID_SCHEMA_CHANGE, "Column name '%s' belongs to the change data feed. Choose another, or leave the feed off".formatted(reserved));
            }
        }
        if (definition.setting(TableSetting.ICEBERG_COMPAT_V1) && changed.schema().flatten().anyMatch(type -> type instanceof DeltaType.ArrayOf || type instanceof DeltaType.MapOf)) {
            throw new TrinoException(DELTA_CLONE_INVALID_SCHEMA_CHANGE, "A table with delta.enableIcebergCompatV1 can't hold an array or a map. Switch that property off first");
        }
        return begin(operation, mapped).parameter("columnPath", String.join(".", path));
    }

    private Transaction begin(String operation, Metadata metadata)
    {
        return snapshot.begin(operation).user(session).definition(definition.withMetadata(metadata));
    }

    private DeltaType toDelta(Type type)
    {
        return TrinoTypes.toDelta(types.storable(type));
    }

    private Metadata withSchema(DeltaStruct schema)
    {
        return definition.metadata().withSchema(schema, definition.metadata().partitionColumns());
    }

    private ColumnDependents dependents()
    {
        return new ColumnDependents(snapshot);
    }

    private void checkNoRows(DeltaField added)
    {
        try (Stream<AddFile> files = snapshot.files(FileQuery.WITHOUT_STATS)) {
            if (files.iterator().hasNext()) {
                throw new TrinoException(DELTA_CLONE_INVALID_SCHEMA_CHANGE, added.nullable()
                        ? "Can't add column '%s' with a default to a table that has rows: they would read NULL. Add it without one, then use ALTER COLUMN SET DEFAULT".formatted(added.name())
                        : "Can't add the NOT NULL column '%s' to a table that has rows: they would read NULL. Add it without NOT NULL".formatted(added.name()));
            }
        }
    }

    private static DeltaField renamed(DeltaField field, String newName)
    {
        JsonNode collations = field.metadata().get(DeltaField.COLLATIONS);
        if (collations == null) {
            return field.withName(newName);
        }
        // Each key is the field's name, then the way into its arrays and maps
        ObjectNode renamed = JsonNodeFactory.instance.objectNode();
        collations.properties().forEach(entry -> renamed.set(
                entry.getKey().startsWith(field.name()) ? newName + entry.getKey().substring(field.name().length()) : entry.getKey(),
                entry.getValue()));
        return field.withName(newName).with(DeltaField.COLLATIONS, renamed);
    }
}
