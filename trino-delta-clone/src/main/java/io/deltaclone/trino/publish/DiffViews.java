package io.deltaclone.trino.publish;

import com.google.inject.Inject;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.trino.common.QueryTables;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * {@code "t$diff"} and {@code "t$changes"}: views over {@code changed_rows} that run as the caller.
 */
public final class DiffViews
{
    private static final Map<String, Function<ChangeQueries, ConnectorViewDefinition>> VIEWS = Map.of(
            "$diff", ChangeQueries::diff,
            "$changes", ChangeQueries::changes);

    private final CloneCatalog catalog;
    private final CloneBases bases;

    @Inject
    DiffViews(CloneCatalog catalog, CloneBases bases)
    {
        this.catalog = catalog;
        this.bases = bases;
    }

    public Optional<ConnectorViewDefinition> find(ConnectorSession session, QueryTables tables, SchemaTableName name)
    {
        int suffix = name.getTableName().lastIndexOf('$');
        Function<ChangeQueries, ConnectorViewDefinition> view = suffix > 0 ? VIEWS.get(name.getTableName().substring(suffix)) : null;
        if (view == null) {
            return Optional.empty();
        }
        SchemaTableName table = new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, suffix));
        if (!catalog.tables().isDeltaTable(session, table) || catalog.tables().exists(session, name)) {
            return Optional.empty();
        }
        // The function compares them again, but an error from within a view loses its code
        return tables.find(session, table)
                .map(clone -> bases.compare(session, table, clone.snapshot()))
                .map(comparison -> view.apply(new ChangeQueries(catalog.qualify(table), comparison.other().definition())));
    }
}
