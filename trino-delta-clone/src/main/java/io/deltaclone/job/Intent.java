package io.deltaclone.job;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a job reads and where it writes, which the registry learns before anything else happens.
 *
 * @param statement lets the same statement go on in the folder after a failure; {@link Attempt#ON_EXISTING_TABLE} if none may
 * @param creates whether the folder is still to get its name in the catalog
 * @param borrows whether the commit may name the source's files
 */
public record Intent(
        CloneCatalog catalog,
        CatalogTable table,
        String tableId,
        String statement,
        boolean creates,
        boolean borrows,
        Reading source)
{
    /**
     * @param folders those that the version's files are known to lie in, as its own catalog sees them
     * @param firstVersion present if the versions from this one on are read too
     */
    public record Reading(CloneCatalog catalog, StoragePath root, long version, Set<Loan> folders, Optional<Long> firstVersion)
    {
        public Reading(CloneCatalog catalog, StoragePath root, long version, Set<Loan> folders)
        {
            this(catalog, root, version, folders, Optional.empty());
        }

        public static Reading of(ConnectorSession session, CloneCatalog catalog, Snapshot table)
        {
            Stream<Loan> borrowed = catalog.registry(session).clones().find(table.root()).stream().flatMap(clone -> clone.loans().stream());
            Set<Loan> folders = Loan.merge(Stream.concat(Stream.of(new Loan(table.root(), true, Set.of())), borrowed));
            return new Reading(catalog, table.root(), table.version(), folders);
        }
    }

    /**
     * For a commit to a table that exists, and that borrows nothing new.
     */
    public static Intent toChange(CloneCatalog catalog, OpenDeltaTable table, Reading source)
    {
        return new Intent(catalog, table.table(), table.tableId(), Attempt.ON_EXISTING_TABLE, false, false, source);
    }

    public TableName name()
    {
        return catalog.qualify(table.name());
    }

    boolean crossesCatalogs()
    {
        return !source.catalog().name().equals(catalog.name());
    }

    Attempt toAttempt(String user)
    {
        return new Attempt(
                name(),
                table.location(),
                table.managed(),
                tableId,
                user,
                statement,
                source.root(),
                source.version(),
                source.firstVersion(),
                Loan.lenders(source.folders()),
                Optional.of(Instant.now()),
                Instant.EPOCH);
    }
}
