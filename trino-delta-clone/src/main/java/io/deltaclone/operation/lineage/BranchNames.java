package io.deltaclone.operation.lineage;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.BranchEntry;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.table.definition.PropertyChanges.LINEAGE_PREFIX;

/**
 * Tells branches their table's present name. They are found without it, but upkeep lists them by name, and a publish or a refresh looks
 * its source up by name. Each step can be run again.
 */
public record BranchNames(ConnectorSession session, CloneCatalog catalog, Runnable checkCancelled)
{
    /**
     * Comes before a rename, so that the branches are listed and rescued whatever happens after it.
     */
    public void announce(CatalogTable table, SchemaTableName newName)
    {
        catalog.registry(session).branches().of(table.location()).forEach(entry -> record(entry, newName));
    }

    /**
     * For a table that has just been given its name. A failure is left to upkeep.
     */
    public void followAll(CatalogTable table)
    {
        Failures.tolerate("rename the branches of", table.name(), () -> catalog.tables().branches().of(session, table)
                .forEach(entry -> Failures.tolerate("rename", entry.in(table.name()).name(), () -> follow(table, entry))));
    }

    public void follow(CatalogTable table, BranchEntry entry)
    {
        // Its table is another catalog's, and has only been registered here as well
        if (!entry.table().catalog().equals(catalog.name())) {
            return;
        }
        // Several external tables may share a folder, and the branch stays with the one that it was made in
        boolean stale = !catalog.tables().standsFor(session, entry.table().inCatalog(), table.location());
        SchemaTableName name = stale ? table.name() : entry.table().inCatalog();
        if (stale) {
            renameEntry(entry, name);
        }
        ConflictRetries.run(() -> catalog.tables().log(session, entry.in(name)).findLatest().ifPresent(branch -> Lineage.of(branch)
                .filter(lineage -> lineage.sourceName()
                        .filter(source -> !catalog.tables().standsFor(session, source, lineage.sourceLocation()))
                        .isPresent())
                .flatMap(lineage -> sourceName(table, name, lineage))
                .ifPresent(source -> renameSource(branch, source))));
    }

    private void renameEntry(BranchEntry entry, SchemaTableName table)
    {
        Registry registry = catalog.registry(session);
        // Otherwise the entry could be written again just after a drop has deleted it
        try (Cleanup turn = catalog.leases().beginNameChange(session.getIdentity(), entry.location(), checkCancelled)) {
            if (registry.branches().current(entry).isPresent()) {
                record(entry, table);
                turn.checkHeld();
                registry.branches().put(entry.withTable(catalog.qualify(table)));
            }
        }
    }

    private void record(BranchEntry entry, SchemaTableName table)
    {
        TableName name = catalog.qualify(entry.in(table).name());
        catalog.registry(session).clones().amend(entry.location(), clone -> clone.named(name, entry.managed()));
    }

    private Optional<SchemaTableName> sourceName(CatalogTable table, SchemaTableName name, Lineage lineage)
    {
        if (lineage.sourceLocation().equals(table.location())) {
            return Optional.of(name);
        }
        return catalog.tables().branches().of(session, table).stream()
                .filter(other -> other.location().equals(lineage.sourceLocation()))
                .map(other -> other.in(name).name())
                .filter(other -> !lineage.sourceName().equals(Optional.of(other)))
                .findFirst();
    }

    private void renameSource(Snapshot branch, SchemaTableName source)
    {
        Metadata metadata = branch.definition().metadata();
        Map<String, String> properties = new HashMap<>(metadata.configuration());
        properties.put(LINEAGE_PREFIX + "source", catalog.qualify(source).toString());
        properties.put(LINEAGE_PREFIX + "sourceSchema", source.getSchemaName());
        properties.put(LINEAGE_PREFIX + "sourceTable", source.getTableName());
        branch.begin("SET TBLPROPERTIES")
                .user(session)
                .parameter("source", catalog.qualify(source).toString())
                .definition(new TableDefinition(branch.definition().protocol(), metadata.withConfiguration(properties)))
                .evenIfReadOnly()
                .commit();
    }
}
