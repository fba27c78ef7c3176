package io.deltaclone.trino.common;

import com.google.inject.Inject;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.protect.BranchCatalog;
import io.trino.spi.connector.ConnectorTransactionHandle;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import static java.util.Objects.requireNonNull;

/**
 * Lets table functions, which the engine gives only a transaction's handle, see the same versions as the query's scans.
 */
public final class TransactionTables
{
    private final TableCatalog catalog;
    private final Map<ConnectorTransactionHandle, QueryTables> byTransaction = new ConcurrentHashMap<>();

    @Inject
    TransactionTables(BranchCatalog catalog)
    {
        this.catalog = catalog;
    }

    public QueryTables begin(ConnectorTransactionHandle transaction)
    {
        return byTransaction.computeIfAbsent(transaction, _ -> new QueryTables(catalog));
    }

    public QueryTables of(ConnectorTransactionHandle transaction)
    {
        return requireNonNull(byTransaction.get(transaction), "transaction has ended");
    }

    public void end(ConnectorTransactionHandle transaction)
    {
        byTransaction.remove(transaction);
    }
}
