package io.deltaclone.operation.schema.publish;

import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The names of a schema, which are listed first and opened later. A table that is renamed meanwhile must look neither dropped nor doubled.
 */
record ListedNames(
        ConnectorSession session,
        CloneCatalog catalog,
        String schema,
        Set<SchemaTableName> present,
        Map<StoragePath, SchemaTableName> opened)
{
    static ListedNames of(ConnectorSession session, CloneCatalog catalog, String schema)
    {
        return new ListedNames(session, catalog, schema, list(session, catalog, schema), new ConcurrentHashMap<>());
    }

    Relation open(SchemaTableName name)
    {
        Relation relation = Relation.of(session, catalog, name);
        if (present.contains(name) == (relation instanceof Relation.Absent)) {
            throw changed();
        }
        relation.table().map(table -> opened.putIfAbsent(table.root(), name)).ifPresent(twin -> {
            throw new TrinoException(TRANSACTION_CONFLICT, ("%s and %s stand for one table, as they do during a rename. Run the statement "
                    + "again. If both remain, call unregister_table for the one that you don't want").formatted(twin, name));
        });
        return relation;
    }

    // A listing that runs beside a rename may miss both names.
    void checkUnchanged()
    {
        if (!list(session, catalog, schema).equals(present)) {
            throw changed();
        }
    }

    private static Set<SchemaTableName> list(ConnectorSession session, CloneCatalog catalog, String schema)
    {
        catalog.tables().forgetCached(session);
        return catalog.tables().listRelations(session, schema).keySet();
    }

    private TrinoException changed()
    {
        return new TrinoException(TRANSACTION_CONFLICT, ("Schema %s gained or lost a table or view while it was compared with its source. "
                + "Run the statement again").formatted(schema));
    }
}
