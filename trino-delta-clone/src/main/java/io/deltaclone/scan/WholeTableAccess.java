package io.deltaclone.scan;

import io.deltaclone.error.Failures;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnSchema;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Guards what shows a table's values without passing through the engine's row filters and column masks.
 */
public final class WholeTableAccess
{
    private WholeTableAccess() {}

    /**
     * @param action completes "Cannot ... table t"
     */
    public static void check(ConnectorAccessControl accessControl, SchemaTableName table, TableDefinition definition, String action)
    {
        List<ColumnSchema> columns = definition.schema().fields().stream().map(field -> Column.of(field).metadata().getColumnSchema()).toList();
        check(accessControl, table, columns, action);
    }

    @SuppressWarnings("NullAway") // the engine's access control demands a null context
    public static void check(ConnectorAccessControl accessControl, SchemaTableName table, List<ColumnSchema> columns, String action)
    {
        accessControl.checkCanSelectFromColumns(null, table, Optional.empty(), columns.stream().map(ColumnSchema::getName).collect(toImmutableSet()));
        boolean restricted;
        try {
            restricted = !accessControl.getRowFilters(null, table).isEmpty() || !accessControl.getColumnMasks(null, table, columns).isEmpty();
        }
        catch (TrinoException e) {
            // This is how the engine tells a connector that there is a filter or a mask
            if (!Failures.hasCode(e, NOT_SUPPORTED)) {
                throw e;
            }
            restricted = true;
        }
        if (restricted) {
            throw new AccessDeniedException("Cannot %s table %s, because a row filter or column mask applies to it. Ask for access to the whole table".formatted(action, table));
        }
    }
}
