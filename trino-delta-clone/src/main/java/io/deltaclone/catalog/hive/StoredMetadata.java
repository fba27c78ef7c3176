package io.deltaclone.catalog.hive;

import io.airlift.log.Logger;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.trino.metastore.Table;
import io.trino.spi.TrinoException;

import java.util.Optional;

/**
 * A copy of a table's columns and comment in its entry, from which Trino's own connector lists them while that version is the latest.
 * Only a new entry gets one. A metastore replaces entries by name alone, so an update could undo a rename that ran meanwhile.
 */
final class StoredMetadata
{
    private static final Logger LOG = Logger.get(StoredMetadata.class);
    // What a Hive metastore's database holds in one parameter
    private static final int MAX_LENGTH = 4000;

    private StoredMetadata() {}

    static Table addTo(Table entry, DeltaLog log)
    {
        try {
            return addTo(entry, log.latest());
        }
        catch (TrinoException e) {
            LOG.warn(e, "Could not copy the columns of %s into the metastore", log.root());
            return entry;
        }
    }

    private static Table addTo(Table entry, Snapshot table)
    {
        String schema = table.definition().metadata().schemaString();
        Optional<String> comment = table.definition().metadata().description();
        if (Math.max(schema.length(), comment.orElse("").length()) > MAX_LENGTH) {
            return entry;
        }
        return Table.builder(entry)
                .setParameter("trino_last_transaction_version", Long.toString(table.version()))
                .setParameter("trino_metadata_schema_string", schema)
                .setParameter(Table.TABLE_COMMENT, comment)
                .build();
    }
}
