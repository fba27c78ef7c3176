package io.deltaclone.operation.schema.base;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.protect.CloneCatalog;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * What a name in a schema stands for.
 */
public sealed interface Relation
{
    record Absent()
            implements Relation {}

    record Table(OpenDeltaTable open)
            implements Relation {}

    record View(ConnectorViewDefinition definition)
            implements Relation {}

    /**
     * A table of another format, a view of another engine, or a branch.
     */
    record Other()
            implements Relation {}

    static Relation of(ConnectorSession session, CloneCatalog catalog, SchemaTableName name)
    {
        TableCatalog tables = catalog.tables();
        tables.forgetCached(session, name);
        if (tables.isDeltaTable(session, name)) {
            return tables.findTable(session, name).filter(table -> !table.isBranch())
                    .<Relation>map(table -> new Table(tables.open(session, table)))
                    .orElseGet(Other::new);
        }
        return tables.exists(session, name)
                ? catalog.views().findView(session, name).<Relation>map(View::new).orElseGet(Other::new)
                : new Absent();
    }

    default Optional<OpenDeltaTable> table()
    {
        return this instanceof Table table ? Optional.of(table.open()) : Optional.empty();
    }

    default Optional<ConnectorViewDefinition> view()
    {
        return this instanceof View view ? Optional.of(view.definition()) : Optional.empty();
    }
}
