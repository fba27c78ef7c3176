package io.deltaclone.trino.ddl;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.write.common.ClusteringColumns;
import io.deltaclone.write.expression.SparkExpression;
import io.trino.spi.TrinoException;

import java.util.ArrayList;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;

/**
 * Refuses a change to a column or field that something else in the table rests on.
 */
final class ColumnDependents
{
    private final Snapshot snapshot;
    private final TableDefinition definition;

    ColumnDependents(Snapshot snapshot)
    {
        this.snapshot = snapshot;
        this.definition = snapshot.definition();
    }

    void checkCanAdd(List<String> path)
    {
        checkDeclaredType("add", path);
    }

    void checkCanRename(List<String> path)
    {
        checkMapped("rename", path);
        checkExpressions("rename", path, true);
        checkDeclaredType("rename", path);
    }

    void checkCanDrop(List<String> path)
    {
        checkMapped("drop", path);
        if (isPartitionColumn(path)) {
            throw refusal("drop", path, "the table is partitioned by it. Rewrite the table with CREATE OR REPLACE TABLE AS");
        }
        if (path.size() == 1 && definition.dataFields().size() == 1) {
            throw refusal("drop", path, "a table needs one column that it is not partitioned by. Add another first");
        }
        if (path.size() == 1 && RowKey.names(definition).stream().anyMatch(path.getFirst()::equalsIgnoreCase)) {
            throw refusal("drop", path, "it is part of the row_key. Set another row_key first");
        }
        if (isClusteredBy(path)) {
            throw refusal("drop", path, "the table is clustered by it. Change the clustering with the engine that set it");
        }
        checkExpressions("drop", path, false);
        checkDeclaredType("drop", path);
    }

    void checkCanWiden(List<String> path, boolean keepsText)
    {
        if (isPartitionColumn(path) && !keepsText) {
            throw refusal("change", path, "the table is partitioned by it, and the log holds its values as text of the old type. Rewrite the table with CREATE OR REPLACE TABLE AS");
        }
        if (FieldPaths.field(definition.schema(), path.getFirst()).isGeneratedOrIdentity()) {
            throw refusal("change", path, "it is generated. Rewrite the table with CREATE OR REPLACE TABLE AS");
        }
        checkExpressions("change", path, true);
        checkDeclaredType("change", path);
    }

    private void checkMapped(String verb, List<String> path)
    {
        if (definition.mapping() == ColumnMapping.NONE) {
            throw refusal(verb, path, "without column mapping, data files know it by name. First run ALTER TABLE ... SET PROPERTIES column_mapping_mode = 'name'");
        }
    }

    private void checkExpressions(String verb, List<String> path, boolean columnStays)
    {
        definition.metadata().configuration().forEach((key, sql) -> {
            if (TableSetting.isConstraint(key) && refers(sql, path)) {
                throw refusal(verb, path, "the constraint %s (%s) uses it. Drop the constraint first".formatted(key.substring(TableSetting.CONSTRAINT_PREFIX.length()), sql));
            }
        });
        DeltaField column = FieldPaths.field(definition.schema(), path.getFirst());
        definition.schema().allFields()
                .filter(field -> columnStays || path.size() > 1 || !field.equals(column))
                .forEach(field -> {
                    field.text(DeltaField.GENERATION_EXPRESSION).filter(sql -> refers(sql, path)).ifPresent(sql -> {
                        throw refusal(verb, path, "column '%s' is generated from it (%s). Drop that column first".formatted(field.name(), sql));
                    });
                    field.text(DeltaField.INVARIANTS).map(json -> parse(json).at("/expression/expression").asText()).filter(sql -> refers(sql, path)).ifPresent(sql -> {
                        throw refusal(verb, path, "the invariant of '%s' (%s) uses it. Rewrite the table with CREATE OR REPLACE TABLE AS".formatted(field.name(), sql));
                    });
                });
    }

    private void checkDeclaredType(String verb, List<String> path)
    {
        if (path.size() > 1 && FieldPaths.field(definition.schema(), path.getFirst()).metadata().containsKey(DeltaField.DECLARED_TYPE)) {
            throw refusal(verb, path, "Spark declared that column with char or varchar lengths inside it. Make the change in Spark");
        }
    }

    private boolean isPartitionColumn(List<String> path)
    {
        return definition.partitionFields().stream().anyMatch(field -> field.name().equalsIgnoreCase(path.getFirst()));
    }

    private boolean isClusteredBy(List<String> path)
    {
        List<List<String>> clusteringColumns = ClusteringColumns.of(snapshot);
        if (clusteringColumns.isEmpty()) {
            return false;
        }
        List<String> physicalPath = new ArrayList<>();
        DeltaType type = definition.schema();
        for (String name : path) {
            if (!(type instanceof DeltaStruct struct)) {
                return false;
            }
            DeltaField field = FieldPaths.field(struct, name);
            physicalPath.add(field.physicalName(definition.mapping()));
            type = field.type();
        }
        return clusteringColumns.stream().anyMatch(column -> FieldPaths.startsWith(column, physicalPath));
    }

    // An expression that names the column may use any field in it
    private static boolean refers(String sql, List<String> path)
    {
        return SparkExpression.mayRefer(sql, path.getFirst());
    }

    private JsonNode parse(String json)
    {
        try {
            return new JsonMapper().readTree(json);
        }
        catch (JsonProcessingException e) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, "The log of %s holds '%s' where JSON belongs. Mend it with the engine that wrote it".formatted(snapshot.root(), json), e);
        }
    }

    private static TrinoException refusal(String verb, List<String> path, String reason)
    {
        return new TrinoException(DELTA_CLONE_INVALID_SCHEMA_CHANGE, "Can't %s '%s': %s".formatted(verb, String.join(".", path), reason));
    }
}
