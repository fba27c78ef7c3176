package io.deltaclone.operation.source;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.Call;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.ForeignTable;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Opens the sources of one format that is not Delta. {@link Sources} checks the caller's rights.
 */
public interface ForeignFormat
{
    SourceFormat format();

    /**
     * @param keeper the catalog that has the name
     * @param targetBase the target as it last equalled a source, if it is a clone already: what it has logged need not be worked out again
     */
    ForeignVersion open(Call call, CloneCatalog keeper, SchemaTableName name, AsOf asOf, Supplier<Optional<Snapshot>> targetBase);

    ForeignVersion open(Call call, StoragePath location, AsOf asOf, Supplier<Optional<Snapshot>> targetBase);

    /**
     * For {@code system.clones}. Empty if the format has no versions, or the table is gone.
     *
     * @param catalog the source's if it runs here, otherwise the clone's
     */
    Optional<Long> versionsSince(ConnectorSession session, CloneCatalog catalog, ForeignTable table, long version);

    /**
     * @param catalog the source's if it runs here, otherwise the clone's
     */
    Retention retention(ConnectorSession session, CloneCatalog catalog, ForeignTable table);

    /**
     * Which of its files a source will keep. Whether they are still there is checked apart from this.
     */
    interface Retention
    {
        /**
         * False for a file that the source's own upkeep may delete.
         */
        boolean keeps(StoragePath file);

        /**
         * Why nothing holds the file for the clone in the given folder; empty if something does.
         */
        Optional<String> exposure(StoragePath file, StoragePath clone);

        /**
         * The earliest time at which that upkeep may take a file that {@link #keeps} was asked about; empty if no time can be given.
         */
        Optional<Instant> safeUntil();
    }
}
