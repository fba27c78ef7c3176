package io.deltaclone.operation.schema.base;

import com.google.common.primitives.Longs;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.operation.lineage.Reversal;
import io.deltaclone.operation.merge.NetChanges;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.table.action.CommitSummary;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tells what has become of a source schema's tables and views since a schema was cloned from it. A publish moves a base by marking
 * its own commit or view, so no crash can come between the two, and a revert takes the move back.
 *
 * @param sourceCatalog holds the schema {@code source}
 * @param isReverted whether a query has been undone in that schema
 */
public record Bases(ClonedSchema record, CloneCatalog sourceCatalog, String source, NetChanges rows, Predicate<String> isReverted)
{
    // Parameters of each commit that publishes a cloned schema's table
    private static final String SCHEMA_ID = "clonedSchemaId";
    private static final String TABLE_ID = "clonedTableId";

    public static Map<String, String> marks(String schemaId, OpenDeltaTable published)
    {
        return Map.of(SCHEMA_ID, schemaId, TABLE_ID, published.tableId());
    }

    /**
     * Empty unless the name came from this source, or has been published to it.
     */
    public Optional<ClonedSchema.Base> of(String name)
    {
        return Optional.ofNullable(record.bases().get(name))
                .filter(base -> base.state() != ClonedSchema.State.FORGOTTEN && base.source().equals(source))
                .filter(_ -> record.origin().filter(origin -> origin.sourceCatalog().equals(sourceCatalog.name())).isPresent());
    }

    /**
     * The digest that the clone's view had when it was copied.
     */
    public Optional<String> copiedView(String name)
    {
        return of(name).flatMap(ClonedSchema.Base::view).map(ClonedSchema.ViewBase::copy);
    }

    public TableChanges changes()
    {
        return new TableChanges(rows);
    }

    public boolean isForgotten(String name)
    {
        return Optional.ofNullable(record.bases().get(name)).filter(base -> base.state() == ClonedSchema.State.FORGOTTEN).isPresent();
    }

    /**
     * A phrase for how the source's table or view differs from the base; empty if it does not.
     *
     * @param withDefinition whether a table's columns and properties count, and not just its rows
     */
    public Optional<String> sourceChange(String name, Relation now, boolean withDefinition)
    {
        Optional<ClonedSchema.Base> base = of(name);
        String subject = sourceCatalog.qualify(new SchemaTableName(source, name)).toString();
        String stranger = base.isPresent()
                ? subject + " has been made anew since the clone's base"
                : subject + " exists, and is not known to be what the clone's namesake started from";
        return switch (now) {
            case Relation.Absent _ -> base.filter(found -> found.state() != ClonedSchema.State.MOVED)
                    .map(_ -> subject + " has been dropped or renamed since the clone's base");
            case Relation.Other _ -> Optional.of(subject + " is neither a Delta table nor a Trino view");
            case Relation.View view -> isPublished(view.definition())
                    || base.flatMap(ClonedSchema.Base::view).map(ClonedSchema.ViewBase::original).equals(digest(view))
                    ? Optional.empty()
                    : Optional.of(base.isPresent() ? subject + " has been redefined since the clone's base" : stranger);
            case Relation.Table table -> baseVersion(name, table.open().snapshot())
                    .map(version -> changes().since(table.open().snapshot(), version, withDefinition).map(how -> subject + " " + how))
                    .orElse(Optional.of(stranger));
        };
    }

    private Optional<String> digest(Relation.View view)
    {
        return Optional.of(ViewText.digest(view.definition(), sourceCatalog.name()));
    }

    /**
     * The version of the source's table that the clone's namesake is measured against.
     */
    private Optional<Long> baseVersion(String name, Snapshot table)
    {
        return lastPublish(name, table).map(CommitSummary::version).or(() -> recorded(name, table).map(ClonedSchema.TableBase::version));
    }

    /**
     * Whether the source's table has been given all that the clone's holds, and nothing has undone that.
     */
    public boolean isPublished(OpenDeltaTable clone, Snapshot table)
    {
        return lastPublish(clone.name().getTableName(), table)
                .filter(commit -> isFrom(commit, clone) && Reversal.of(commit).outcome(table) instanceof Reversal.Outcome.Known)
                .flatMap(commit -> CloneCommits.parameter(commit, CloneCommits.SOURCE_VERSION))
                .map(Longs::tryParse)
                .filter(version -> OwnChanges.since(clone.snapshot(), version).isEmpty())
                .isPresent();
    }

    /**
     * Whether another of the cloned schema's tables has been published over the source's since.
     */
    public boolean isOverwritten(OpenDeltaTable clone, Snapshot table)
    {
        return lastPublish(clone.name().getTableName(), table).filter(commit -> !isFrom(commit, clone)).isPresent();
    }

    private static boolean isFrom(CommitSummary commit, OpenDeltaTable clone)
    {
        return CloneCommits.parameter(commit, TABLE_ID).equals(Optional.of(clone.tableId()));
    }

    /**
     * Whether a table that was made anew holds just what the base did.
     */
    public boolean equalsBase(OpenDeltaTable built, Snapshot table)
    {
        String name = built.name().getTableName();
        // After a merge, going back to the base's rows takes back what was merged
        boolean isMerged = newestPublish(name, table, _ -> true).filter(commit -> !leavesEqual(commit)).isPresent();
        return !isMerged && baseVersion(name, table)
                .filter(version -> changes().isSameAsVersion(table, version, built.snapshot()))
                .isPresent();
    }

    public boolean isPublished(ConnectorViewDefinition view)
    {
        return record.origin().filter(origin -> ViewText.isPublishedBy(view, sourceCatalog.name(), origin.id())).isPresent();
    }

    /**
     * Whether the source has been given the clone's view as it is, and has not been put back to the base since.
     */
    public boolean wasPublished(String name, ConnectorViewDefinition clone, Relation now)
    {
        return of(name).flatMap(ClonedSchema.Base::publishedView)
                .filter(published -> published.identity().equals(ViewText.identity(clone)) && !isReverted.test(published.queryId()))
                .isPresent()
                && (now.view().filter(this::isPublished).isPresent() || sourceChange(name, now, false).isPresent());
    }

    private Optional<ClonedSchema.TableBase> recorded(String name, Snapshot table)
    {
        return of(name).flatMap(ClonedSchema.Base::table).filter(base -> base.tableId().equals(table.tableId()));
    }

    private Optional<CommitSummary> lastPublish(String name, Snapshot table)
    {
        return newestPublish(name, table, Bases::leavesEqual);
    }

    // A merge with the source's changes, also with those that came just before its commit, holds more than the clone.
    private static boolean leavesEqual(CommitSummary publish)
    {
        return CloneCommits.parameter(publish, Publications.DIVERGED).isEmpty()
                && publish.info().orElseThrow().number("readVersion").orElse(-1) == publish.version() - 1;
    }

    private Optional<CommitSummary> newestPublish(String name, Snapshot table, Predicate<CommitSummary> wanted)
    {
        if (record.origin().isEmpty() || of(name).isEmpty()) {
            return Optional.empty();
        }
        ClonedSchema.Origin origin = record.origin().get();
        long first = recorded(name, table).map(ClonedSchema.TableBase::latestVersion).orElse(-1L) + 1;
        try (Stream<CommitSummary> newestFirst = table.log().history(first, table.version())) {
            return newestFirst.takeWhile(commit -> CloneCommits.mayBeAfter(commit, origin.createdAt()))
                    .filter(commit -> CloneCommits.parameter(commit, SCHEMA_ID).equals(Optional.of(origin.id())))
                    .filter(commit -> wanted.test(commit) && !isUndone(name, table, commit))
                    .findFirst();
        }
    }

    // A table that has been replaced since, as from a backup, has lost the publish for sure if it is back at the recorded base.
    private boolean isUndone(String name, Snapshot table, CommitSummary commit)
    {
        return switch (Reversal.of(commit).outcome(table)) {
            case Reversal.Outcome.Known known -> known.done();
            case Reversal.Outcome.Replaced _ -> recorded(name, table)
                    .filter(base -> changes().since(table, base.version(), true).isEmpty())
                    .isPresent();
        };
    }
}
