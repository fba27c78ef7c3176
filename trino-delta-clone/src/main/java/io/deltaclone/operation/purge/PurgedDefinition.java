package io.deltaclone.operation.purge;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.LastingMarks.Mark;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.connector.ConnectorSession;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a purge's commit says in the table's properties.
 */
final class PurgedDefinition
{
    // It differs at each purge, which makes the commit a change of metadata
    private static final String PURGED_VERSION = PropertyChanges.LINEAGE_PREFIX + "purgedVersion";

    private PurgedDefinition() {}

    /**
     * @param followedBySource whether its source is its own replica, which must go on following it
     */
    static TableDefinition after(ConnectorSession session, CloneCatalog catalog, OpenDeltaTable table, boolean followedBySource)
    {
        long version = table.version() + 1;
        Optional<Lineage> lineage = table.lineage();
        boolean unchanged = lineage.filter(known -> isUnchanged(table.snapshot(), known)).isPresent();
        // A changed clone's base stays behind, out of reach. One in the source would let $diff show the source's rows
        Map<String, String> properties = new HashMap<>(lineage
                .map(known -> known.withBase(known.sourceVersion(), unchanged ? version : known.baseVersion(), false))
                .map(moved -> moved.movedIn(table.properties()))
                .orElse(table.properties()));
        properties.put(PURGED_VERSION, Long.toString(version));

        Set<String> origins = origins(session, catalog, table, followedBySource);
        // A filter shows rows' values, and this clone will never be refreshed or published again
        if (!unchanged && !followedBySource) {
            properties.remove(Lineage.FILTER);
        }
        LastingMarks marks = LastingMarks.NONE.with(Mark.PURGED, origins).with(Mark.MASKED, unchanged ? Set.of() : origins);
        TableDefinition before = table.snapshot().definition();
        return new TableDefinition(before.protocol(), before.metadata().withConfiguration(marks.addTo(properties)));
    }

    // The source may have lost what was published, and once the base has moved, a refresh could no longer tell.
    static boolean isUnchanged(Snapshot clone, Lineage lineage)
    {
        try (Stream<CommitSummary> commits = clone.log().history(lineage.baseVersion() + 1, clone.version())) {
            return OwnChanges.since(clone, lineage.baseVersion()).isEmpty()
                    && commits.allMatch(commit -> CloneCommits.parameter(commit, "publishedVersion").isEmpty());
        }
    }

    /**
     * The ids, names and folders of the tables that this one comes from. A rebuild loses the lineage, but not what the registry knows.
     */
    private static Set<String> origins(ConnectorSession session, CloneCatalog catalog, OpenDeltaTable table, boolean followedBySource)
    {
        Set<String> origins = new HashSet<>();
        catalog.registry(session).clones().find(table.root()).ifPresent(clone -> {
            origins.addAll(clone.ancestors());
            origins.addAll(clone.descent());
        });
        String name = table.name().getTableName();
        ClonedSchema schema = catalog.schemaRecord(session, table.name().getSchemaName()).read();
        schema.origin().ifPresent(origin -> Optional.ofNullable(schema.bases().get(name)).ifPresent(base -> base.table().ifPresent(found ->
                origins.addAll(List.of(found.tableId(), new TableName(origin.sourceCatalog(), base.source(), name).toString())))));
        table.lineage().ifPresent(lineage -> {
            List<String> source = List.of(lineage.sourceTableId(), lineage.source(), lineage.sourceLocation().canonical());
            origins.addAll(lineage.ancestors());
            origins.addAll(source);
            if (followedBySource) {
                source.forEach(origins::remove);
            }
        });
        List.of(table.tableId(), table.root().canonical(), catalog.qualify(table.name()).toString()).forEach(origins::remove);
        return origins;
    }
}
