package io.deltaclone.catalog.hive;

import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.trino.metastore.Table;
import io.trino.metastore.TableAlreadyExistsException;
import io.trino.plugin.hive.metastore.MetastoreTypeConfig;
import io.trino.plugin.hive.metastore.MetastoreTypeConfig.MetastoreType;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;

/**
 * Renames an entry without its folder moving: clones hold absolute paths into it.
 * A Hive metastore may move the folder of a table that it takes for its own,
 * and the file metastore any folder that bears the entry's name,
 * so there the entry is made anew and the old one dropped.
 */
class EntryRenamer
{
    // While a rename has both entries, each names the other, and neither owns the files
    private static final String TWIN_SCHEMA = "delta_clone_rename_schema";
    private static final String TWIN_TABLE = "delta_clone_rename_table";

    private final Metastores metastores;
    private final boolean hiveMetastore;

    @Inject
    EntryRenamer(Metastores metastores, MetastoreTypeConfig config)
    {
        this.metastores = metastores;
        this.hiveMetastore = config.getMetastoreType() == MetastoreType.THRIFT;
    }

    /**
     * @param ownsFiles as the caller found it; if so, no other rename or DROP of the table may run meanwhile
     */
    void rename(ConnectorSession session, Table entry, boolean ownsFiles, SchemaTableName newName)
    {
        SchemaTableName oldName = entry.getSchemaTableName();
        if (metastores.of(session).getDatabase(newName.getSchemaName()).isEmpty()) {
            throw new SchemaNotFoundException(newName.getSchemaName());
        }
        if (metastores.findCurrentEntry(session, newName).isPresent()) {
            throw new TableAlreadyExistsException(newName);
        }
        boolean managed = TableEntries.isManaged(entry);
        // A third name would break the link, and two entries would then own the files
        if (managed && !ownsFiles) {
            throw new TrinoException(DELTA_CLONE_INCOMPLETE, "A rename is running or was cut off, so %s and %s stand for one table. If both remain, DROP TABLE of one deletes no file; then rename the other"
                    .formatted(oldName, twinName(entry).orElseThrow()));
        }
        if (hiveMetastore && TableEntries.staysInPlace(entry)) {
            metastores.renameEntry(session, entry, newName);
            return;
        }

        Table.Builder renamed = Table.builder(entry)
                .setDatabaseName(newName.getSchemaName())
                .setTableName(newName.getTableName())
                // A metastore takes an existing entry with the same query id for its own retry
                .setParameter(TableEntries.QUERY_ID, session.getQueryId());
        if (TableEntries.isView(entry)) {
            // The file metastore reads a view back with a location, and refuses to make one that has it
            renamed.withStorage(storage -> storage.setLocation(""));
        }
        if (managed) {
            metastores.replaceEntry(session, withTwin(Table.builder(entry), newName).build());
            withTwin(renamed, oldName);
        }
        String remedy = "If both names now exist, DROP %s %s finishes the rename and deletes no file".formatted(TableEntries.isView(entry) ? "VIEW" : "TABLE", oldName);
        metastores.createEntry(session, renamed.build(), remedy);
        try {
            metastores.dropEntry(session, oldName, remedy);
        }
        catch (TableNotFoundException e) {
            // Another statement dropped or renamed it first. Glue's client says the same when it has repeated a request that had arrived
            metastores.dropEntry(session, newName, "Unregister it, if it exists");
            throw TableEntries.location(entry).filter(_ -> !TableEntries.isView(entry))
                    .map(folder -> new TableNotFoundException(oldName, ("Table '%s' not found: it lost its name while it was being "
                            + "renamed. If no other statement has dropped or renamed it, register its folder %s")
                            .formatted(oldName, folder), e))
                    .orElse(e);
        }
        catch (TrinoException _) {
            // Taking the new entry back could leave the table without a name, should the failed request still arrive
            dropAgain(session, oldName, remedy);
        }
    }

    private void dropAgain(ConnectorSession session, SchemaTableName oldName, String remedy)
    {
        try {
            metastores.dropEntry(session, oldName, remedy);
        }
        catch (TableNotFoundException _) {
            // The first request has arrived
        }
        catch (TrinoException e) {
            throw Failures.isOutcomeUnknown(e) ? e : Metastores.outcomeUnknown("renaming", oldName, remedy, e);
        }
    }

    /**
     * Whether a rename that is running, or was cut short, has left another entry for the same folder.
     */
    boolean hasTwin(ConnectorSession session, Table entry)
    {
        return twinName(entry).flatMap(name -> metastores.findEntry(session, name))
                .filter(twin -> !twin.getSchemaTableName().equals(entry.getSchemaTableName()))
                .filter(twin -> TableEntries.isManaged(twin) && TableEntries.location(twin).equals(TableEntries.location(entry)))
                .isPresent();
    }

    /**
     * Goes past the cache, if the catalog has one.
     */
    boolean hasCurrentTwin(ConnectorSession session, Table entry)
    {
        twinName(entry).ifPresent(name -> metastores.forget(session, name));
        return hasTwin(session, entry);
    }

    private static Optional<SchemaTableName> twinName(Table entry)
    {
        String schema = entry.getParameters().get(TWIN_SCHEMA);
        String table = entry.getParameters().get(TWIN_TABLE);
        return schema == null || table == null ? Optional.empty() : Optional.of(new SchemaTableName(schema, table));
    }

    private static Table.Builder withTwin(Table.Builder entry, SchemaTableName twin)
    {
        return entry.setParameter(TWIN_SCHEMA, twin.getSchemaName()).setParameter(TWIN_TABLE, twin.getTableName());
    }
}
