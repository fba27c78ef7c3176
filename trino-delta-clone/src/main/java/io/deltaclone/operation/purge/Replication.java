package io.deltaclone.operation.purge;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.operation.health.Descendants;
import io.deltaclone.operation.replica.Freshness;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

/**
 * What a purge must know of a table's source, so that whichever of the two is the replica can go on following the other.
 */
public record Replication(Freshness.Reader sources, Descendants descendants)
{
    private static final Logger log = Logger.get(Replication.class);

    @Inject
    public Replication {}

    /**
     * After a fail-back a primary's source is its own replica, against which it must not be marked.
     */
    boolean isFollowedBySource(ConnectorSession session, OpenDeltaTable table)
    {
        return table.lineage()
                .filter(lineage -> lineage.ancestors().contains(table.tableId()) || wasRebuiltFromReplica(session, table, lineage))
                .isPresent();
    }

    // A source that is merely unreachable stops no purge, unless the registry knows it as a clone of this table: a mark is for good.
    private boolean wasRebuiltFromReplica(ConnectorSession session, OpenDeltaTable table, Lineage lineage)
    {
        return descendants.of(session, table).stream().anyMatch(clone -> clone.record().location().equals(lineage.sourceLocation()))
                && sources.findSource(session, lineage)
                .filter(source -> source.definition().isRefreshOnly())
                .flatMap(Lineage::of)
                .filter(its -> its.sourceTableId().equals(table.tableId()))
                .isPresent();
    }

    /**
     * The lowest version at which the table's log may begin. A refresh refuses a clone with history that has not reached the first version
     * which its source still has.
     */
    long lowestFirstVersion(ConnectorSession session, OpenDeltaTable table)
    {
        try {
            return table.lineage()
                    .filter(_ -> TableSetting.HISTORY.in(table.properties()))
                    .filter(lineage -> PurgedDefinition.isUnchanged(table.snapshot(), lineage))
                    .flatMap(lineage -> sources.findSource(session, lineage))
                    .map(source -> source.log().earliestVersion())
                    .orElse(0L);
        }
        catch (TrinoException e) {
            log.debug(e, "Can't read the source of %s", table.name());
            return 0;
        }
    }
}
