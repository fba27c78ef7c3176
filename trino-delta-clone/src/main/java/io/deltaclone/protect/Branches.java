package io.deltaclone.protect;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.entry.BranchEntry;
import io.deltaclone.protect.registry.BranchEntries;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Gives branches their names and takes them away, as a metastore does for tables.
 */
public final class Branches
{
    private final String catalog;
    private final TableCatalog metastore;
    private final Registries registries;
    private final Leases leases;

    @Inject
    Branches(CatalogName catalog, TableCatalog metastore, Registries registries, Leases leases)
    {
        this.catalog = catalog.toString();
        this.metastore = metastore;
        this.registries = registries;
        this.leases = leases;
    }

    /**
     * The Delta table of that name. A branch has no branches of its own.
     */
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        return metastore.isDeltaTable(session, name) ? metastore.findTable(session, name) : Optional.empty();
    }

    /**
     * Without {@code main}.
     */
    public List<BranchEntry> of(ConnectorSession session, CatalogTable table)
    {
        return belongingTo(session, table, entries(session).of(table.location()));
    }

    public Optional<BranchEntry> find(ConnectorSession session, CatalogTable table, String branch)
    {
        return belongingTo(session, table, entries(session).named(table.location(), branch)).stream().findFirst();
    }

    // A managed table's folder has never been another's. In any other, a new table must not show an earlier one's rows.
    private List<BranchEntry> belongingTo(ConnectorSession session, CatalogTable table, List<BranchEntry> inFolder)
    {
        if (table.managed() || inFolder.isEmpty()) {
            return inFolder;
        }
        Optional<Snapshot> latest = metastore.log(session, table).findLatest();
        return inFolder.stream().filter(entry -> latest.map(entry::isOf).orElse(true)).toList();
    }

    // A damaged entry must not stop work on other tables. Its own branch is still looked up by name before anything of it is deleted.
    Map<StoragePath, SchemaTableName> folders(ConnectorSession session)
    {
        return entries(session).all().intact().values().stream()
                .collect(toImmutableMap(BranchEntry::location, entry -> entry.in(entry.table().inCatalog()).name(), (first, _) -> first));
    }

    void add(ConnectorSession session, CatalogTable branch)
    {
        BranchName name = BranchName.parse(branch.name()).orElseThrow();
        StoragePath tableFolder = branch.branchOf().orElseThrow();
        BranchEntries entries = entries(session);
        // The turn keeps out a managed table's DROP or rename that would miss this branch, and a statement that wants its name
        try (Cleanup turn = leases.beginNameChange(session.getIdentity(), tableFolder, () -> {})) {
            metastore.forgetCached(session, name.table());
            CatalogTable table = findTable(session, name.table())
                    .filter(found -> found.location().equals(tableFolder))
                    .orElseThrow(() -> new TrinoException(TRANSACTION_CONFLICT,
                            "%s was dropped or renamed while its branch %s was being made. Look at what the name stands for now"
                                    .formatted(name.table(), name.branch())));
            if (name.isMain() || metastore.exists(session, branch.name()) || find(session, table, name.branch()).isPresent()) {
                throw new TrinoException(TABLE_ALREADY_EXISTS, "%s already exists. Choose another name".formatted(branch.name()));
            }
            OpenDeltaTable opened = metastore.open(session, table);
            BranchEntry entry = new BranchEntry(
                    TableName.of(catalog, table.name()),
                    tableFolder,
                    opened.tableId(),
                    opened.version(),
                    name.branch(),
                    branch.location(),
                    branch.managed(),
                    Instant.now());
            turn.checkHeld();
            change(branch, () -> entries.put(entry), () -> entries.current(entry).isPresent());
        }
    }

    /**
     * For the holder of a name change on the branch's folder. The table need not have a name any more.
     */
    void remove(ConnectorSession session, CatalogTable branch)
    {
        BranchEntries entries = entries(session);
        BranchEntry entry = entryOf(session, branch);
        change(branch, () -> entries.delete(entry), () -> entries.current(entry).isEmpty());
    }

    BranchEntry entryOf(ConnectorSession session, CatalogTable branch)
    {
        return entries(session).named(branch.branchOf().orElseThrow(), BranchName.parse(branch.name()).orElseThrow().branch()).stream()
                .filter(entry -> entry.location().equals(branch.location()))
                .findFirst()
                .orElseThrow(() -> new TableNotFoundException(branch.name()));
    }

    // A request may have gone through although it failed, and the caller deletes files on the word that it has not.
    private static void change(CatalogTable branch, Runnable request, BooleanSupplier tookEffect)
    {
        try {
            request.run();
        }
        catch (TrinoException failure) {
            try {
                if (tookEffect.getAsBoolean()) {
                    return;
                }
            }
            catch (TrinoException e) {
                failure.addSuppressed(e);
                throw outcomeUnknown(branch, failure);
            }
            throw failure.getCause() instanceof OutcomeUnknownException ? outcomeUnknown(branch, failure) : failure;
        }
    }

    private static TrinoException outcomeUnknown(CatalogTable branch, TrinoException failure)
    {
        return new TrinoException(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, ("The clone registry failed while making or dropping %s: %s. "
                + "system.clones tells whether it is there. None of its files has been deleted")
                .formatted(branch.name(), Failures.rootReason(failure)), failure);
    }

    private BranchEntries entries(ConnectorSession session)
    {
        return registries.own(session.getIdentity()).branches();
    }
}
