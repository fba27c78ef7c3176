package io.deltaclone.connector;

import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.log.DeltaLogs;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tables of one query. Each is read at one version, however often it is named.
 */
public class QueryTables
{
    private final TableCatalog catalog;
    private final DeltaLogs logs;
    private final Map<SchemaTableName, OpenTable> opened = new ConcurrentHashMap<>();

    public QueryTables(TableCatalog catalog, DeltaLogs logs)
    {
        this.catalog = catalog;
        this.logs = logs;
    }

    /**
     * The table at the version that was its latest when it was first asked for.
     */
    public Optional<OpenTable> find(ConnectorSession session, SchemaTableName name)
    {
        return Optional.ofNullable(opened.get(name))
                .or(() -> catalog.findTable(session, name)
                        .map(table -> new OpenTable(table, logs.open(session.getIdentity(), table.location()).latest()))
                        .map(table -> opened.computeIfAbsent(name, _ -> table)));
    }

    /**
     * A transaction can outlive a query, and its next one must see newer commits.
     */
    void forget()
    {
        opened.clear();
    }

    public OpenTable get(ConnectorSession session, SchemaTableName name)
    {
        return find(session, name).orElseThrow(() -> new TableNotFoundException(name));
    }
}
