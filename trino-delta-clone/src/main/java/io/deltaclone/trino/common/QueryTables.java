package io.deltaclone.trino.common;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.TableCatalog;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tables of one transaction. A query reads each at one version, however often it names it; the next query sees newer commits.
 */
public class QueryTables
{
    private final TableCatalog catalog;
    private final Map<Use, OpenDeltaTable> opened = new ConcurrentHashMap<>();

    public QueryTables(TableCatalog catalog)
    {
        this.catalog = catalog;
    }

    /**
     * The table at the version that was its latest when it was first asked for.
     */
    public Optional<OpenDeltaTable> find(ConnectorSession session, SchemaTableName name)
    {
        Use use = new Use(session.getQueryId(), name);
        return Optional.ofNullable(opened.get(use))
                .or(() -> catalog.findTable(session, name)
                        .map(table -> catalog.open(session, table))
                        .map(table -> opened.computeIfAbsent(use, _ -> table)));
    }

    public void queryEnded(ConnectorSession session)
    {
        opened.keySet().removeIf(use -> use.queryId().equals(session.getQueryId()));
    }

    public OpenDeltaTable get(ConnectorSession session, SchemaTableName name)
    {
        return find(session, name).orElseThrow(() -> new TableNotFoundException(name));
    }

    private record Use(String queryId, SchemaTableName table) {}
}
