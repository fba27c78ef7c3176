package io.deltaclone.operation.lifecycle;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.TableCatalog.Ability;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.operation.lineage.BranchNames;
import io.deltaclone.operation.lineage.Expiries;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.Loans;
import io.deltaclone.protect.drop.Drops;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;

/**
 * Keeps the registry in step with tables that gain, change or lose their names.
 */
public final class TableLifecycle
{
    private static final Logger log = Logger.get(TableLifecycle.class);
    // More would share the registry's listings better, but every other statement reads each of their markers
    private static final int DROPS_FOR_EACH_THREAD = 8;
    private static final int MOST_THREADS = 32;

    private final CloneCatalog catalog;
    private final Job job;
    private final Operations operations;

    @Inject
    TableLifecycle(CloneCatalog catalog, Job job, Operations operations)
    {
        this.catalog = catalog;
        this.job = job;
        this.operations = operations;
    }

    /**
     * Drops the catalog's entry and, of a managed table, the files that no clone needs.
     */
    public void drop(ConnectorSession session, CatalogTable table, Runnable checkCancelled)
    {
        new Drops(session, catalog, checkCancelled).drop(table);
    }

    /**
     * The same for a schema's tables, several at a time. Those that another statement has dropped are passed over.
     */
    public void dropAll(ConnectorSession session, List<CatalogTable> tables, Runnable checkCancelled)
    {
        TableWork work = new TableWork(catalog.config().getTableConcurrency(), checkCancelled);
        Queue<TrinoException> refusals = new ConcurrentLinkedQueue<>();
        for (List<CatalogTable> group : Lists.partition(tables, Math.min(work.concurrency(), MOST_THREADS) * DROPS_FOR_EACH_THREAD)) {
            new Drops(session, catalog, checkCancelled).dropAll(group, drops -> work.forEach(drops, drop -> {
                try {
                    drop.run();
                }
                catch (TableNotFoundException e) {
                    log.debug("%s was dropped by another statement", e.getTableName());
                }
                catch (TrinoException e) {
                    if (!Failures.hasCode(e, DELTA_CLONE_FILES_IN_USE)) {
                        throw e;
                    }
                    refusals.add(e);
                }
            }));
        }
        if (!refusals.isEmpty()) {
            // A table whose catalog deletes its folder can go only after its clones, which may have been among these
            List<CatalogTable> left = tables.stream().filter(table -> catalog.tables().standsFor(session, table.name(), table.location()))
                    .toList();
            if (left.size() == tables.size()) {
                throw refusals.element();
            }
            dropAll(session, left, checkCancelled);
        }
    }

    /**
     * Gives a name to a table, and puts it under protection if it borrows files, whichever engine made it.
     */
    public void register(ConnectorSession session, CatalogTable table)
    {
        Registry registry = catalog.registry(session);
        Snapshot snapshot = catalog.tables().log(session, table).latest();
        registry.clones().deleteDamaged(table.location());
        Optional<CloneRecord> known = registry.clones().find(table.location());
        Set<Loan> loans = Loans.to(session, catalog, known, Loans.lendersOf(snapshot, known));
        if (Lineage.of(snapshot).isEmpty() && loans.isEmpty() && registry.findDrop(table.location()).isEmpty()) {
            catalog.tables().createTable(session, table);
        }
        else {
            Intent.Reading reading = new Intent.Reading(catalog, snapshot.root(), snapshot.version(), loans);
            Intent intent = Intent.toChange(catalog, new OpenDeltaTable(table, snapshot), reading);
            job.run(session, new Registration(session, intent, snapshot), operations.unlisted(session));
        }
        new BranchNames(session, catalog, () -> {}).followAll(table);
    }

    /**
     * Takes the name away, and leaves the files and the claims. It works while the registry is out of reach.
     */
    public void unregister(ConnectorSession session, SchemaTableName name)
    {
        // Otherwise upkeep could take the nameless folder for one that a cut-off statement was about to delete
        Failures.tolerate("update the registry for", name, () -> catalog.tables().folderOf(session, name).ifPresent(folder -> {
            Registry registry = catalog.registry(session);
            registry.forgetCreationsAt(folder, registry.attemptsFor(catalog.qualify(name)));
            registry.forgetDrop(folder);
            registry.clones().amend(folder, clone -> clone.named(catalog.qualify(name), false));
        }));
        catalog.tables().dropTable(session, name);
    }

    public void rename(ConnectorSession session, CatalogTable table, SchemaTableName newName, Runnable checkCancelled)
    {
        if (!newName.getSchemaName().equals(table.name().getSchemaName())) {
            catalog.tables().checkHas(Ability.MOVES_BETWEEN_SCHEMAS, table.name());
        }
        catalog.tables().checkNewName(newName);
        if (table.managed() || catalog.tables().deletesFolderOf(session, table)) {
            try (Cleanup turn = catalog.leases().beginNameChange(session.getIdentity(), table.location(), checkCancelled)) {
                renameEverywhere(session, table, newName, turn::checkHeld);
            }
        }
        else {
            renameEverywhere(session, table, newName, () -> {});
        }
        new BranchNames(session, catalog, checkCancelled).followAll(new CatalogTable(newName, table.location(), table.managed()));
    }

    // The registry learns the new name first: a clone that it knows by no living name would never be rescued.
    private void renameEverywhere(ConnectorSession session, CatalogTable table, SchemaTableName newName, Runnable checkTurn)
    {
        Registry registry = catalog.registry(session);
        TableName to = catalog.qualify(newName);
        // Otherwise a later clone to the old name could adopt this folder
        registry.forgetCreationsAt(table.location(), registry.attemptsFor(catalog.qualify(table.name())));
        Optional<CloneRecord> known = registry.clones().find(table.location());
        known.ifPresent(clone -> {
            catalog.tables().checkUnchanged(session, table);
            registry.clones().add(known, clone.named(to, table.managed()));
            // It is being promoted, and its expiry was meant for what it was before
            if (!newName.getSchemaName().equals(table.name().getSchemaName()) || clone.descent().contains(to.toString())) {
                Expiries.clear(session, () -> catalog.tables().log(session, table).findLatest()
                        .map(latest -> new OpenDeltaTable(table, latest)));
            }
        });
        new BranchNames(session, catalog, () -> {}).announce(table, newName);
        checkTurn.run();
        catalog.tables().renameTable(session, table, newName);
    }
}
