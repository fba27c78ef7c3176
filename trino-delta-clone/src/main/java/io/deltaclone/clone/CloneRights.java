package io.deltaclone.clone;

import io.deltaclone.log.Snapshot;
import io.deltaclone.schema.TrinoTypes;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnSchema;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

/**
 * The caller's rights in the catalog that was called, the only one that a procedure can ask about. A denial is an {@link AccessDeniedException}.
 */
public record CloneRights(ConnectorAccessControl accessControl)
{
    public static boolean allowed(Runnable check)
    {
        try {
            check.run();
            return true;
        }
        catch (AccessDeniedException _) {
            return false;
        }
    }

    /**
     * Asked before anything about the table is looked up, so that errors give nothing away.
     */
    public void checkCanSelect(SchemaTableName table)
    {
        checkCanSelect(table, Set.of());
    }

    public void checkCanSelect(SchemaTableName table, Set<String> columns)
    {
        accessControl.checkCanSelectFromColumns(null, table, Optional.empty(), columns);
    }

    /**
     * Every row and column of these versions, with no filter or mask: a clone would carry neither.
     */
    public void checkCanReadAll(SchemaTableName table, Snapshot... versions)
    {
        Map<String, ColumnSchema> columns = new LinkedHashMap<>();
        Stream.of(versions).flatMap(version -> version.definition().schema().fields().stream()).forEach(field -> {
            String name = field.name().toLowerCase(ENGLISH);
            columns.put(name, ColumnSchema.builder().setName(name).setType(TrinoTypes.toTrino(field.type())).build());
        });
        checkCanSelect(table, columns.keySet());
        if (applies(() -> !accessControl.getRowFilters(null, table).isEmpty())) {
            throw new AccessDeniedException("Cannot clone %s: a row filter applies to you, and a clone would not carry it. Use CREATE TABLE AS".formatted(table));
        }
        if (applies(() -> !accessControl.getColumnMasks(null, table, List.copyOf(columns.values())).isEmpty())) {
            throw new AccessDeniedException("Cannot clone %s: a column mask applies to you, and a clone would not carry it. Use CREATE TABLE AS".formatted(table));
        }
    }

    // The engine does not hand filters and masks to a connector: it throws when there are any.
    private static boolean applies(BooleanSupplier question)
    {
        try {
            return question.getAsBoolean();
        }
        catch (TrinoException e) {
            if (e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                return true;
            }
            throw e;
        }
    }

    public void checkCanCreate(SchemaTableName table, Optional<StoragePath> location)
    {
        accessControl.checkCanCreateTable(null, table, locationProperty(location));
    }

    public void checkCanDrop(SchemaTableName table)
    {
        accessControl.checkCanDropTable(null, table);
    }

    public void checkCanRewrite(SchemaTableName table)
    {
        accessControl.checkCanInsertIntoTable(null, table, Optional.empty());
        accessControl.checkCanDeleteFromTable(null, table, Optional.empty());
    }

    public void checkCanCreateSchema(String schema, Optional<StoragePath> location)
    {
        accessControl.checkCanCreateSchema(null, schema, locationProperty(location));
    }

    public void checkCanCreateView(SchemaTableName view)
    {
        accessControl.checkCanCreateView(null, view);
    }

    /**
     * Those that SHOW TABLES would list.
     */
    public Set<SchemaTableName> visible(Collection<SchemaTableName> tables)
    {
        return accessControl.filterTables(null, Set.copyOf(tables));
    }

    private static Map<String, Object> locationProperty(Optional<StoragePath> location)
    {
        return location.map(path -> Map.<String, Object>of("location", path.toString())).orElse(Map.of());
    }
}
