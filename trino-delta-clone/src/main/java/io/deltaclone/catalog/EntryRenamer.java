package io.deltaclone.catalog;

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

/**
 * Renames an entry without its folder moving: clones hold absolute paths into it.
 * A Hive metastore may move a managed table's folder, and the file metastore any folder that bears the entry's name,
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

    void rename(ConnectorSession session, Table entry, SchemaTableName newName)
    {
        SchemaTableName oldName = entry.getSchemaTableName();
        if (metastores.of(session).getDatabase(newName.getSchemaName()).isEmpty()) {
            throw new SchemaNotFoundException(newName.getSchemaName());
        }
        if (metastores.findCurrentEntry(session, newName).isPresent()) {
            throw new TableAlreadyExistsException(newName);
        }
        boolean managed = TableEntries.isManaged(entry);
        if (hiveMetastore && !managed) {
            metastores.renameEntry(session, entry, newName);
            return;
        }

        Table.Builder renamed = Table.builder(entry)
                .setDatabaseName(newName.getSchemaName())
                .setTableName(newName.getTableName())
                // A metastore takes an existing entry with the same query id for its own retry
                .setParameter(TableEntries.QUERY_ID, session.getQueryId());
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
            // Another statement dropped or renamed it first
            metastores.dropEntry(session, newName, "Unregister it, if it exists");
            throw e;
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
        String schema = entry.getParameters().get(TWIN_SCHEMA);
        String table = entry.getParameters().get(TWIN_TABLE);
        return schema != null && table != null && metastores.findEntry(session, new SchemaTableName(schema, table))
                .filter(twin -> !twin.getSchemaTableName().equals(entry.getSchemaTableName()))
                .filter(twin -> TableEntries.isManaged(twin) && TableEntries.location(twin).equals(TableEntries.location(entry)))
                .isPresent();
    }

    private static Table.Builder withTwin(Table.Builder entry, SchemaTableName twin)
    {
        return entry.setParameter(TWIN_SCHEMA, twin.getSchemaName()).setParameter(TWIN_TABLE, twin.getTableName());
    }
}
