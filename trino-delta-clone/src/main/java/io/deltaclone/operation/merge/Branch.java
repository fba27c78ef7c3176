package io.deltaclone.operation.merge;

import com.google.common.collect.Maps;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.lineage.BaseSchema;
import io.deltaclone.operation.lineage.CloneBase;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.Detours;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.lineage.Lineage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;

/**
 * A clone and its source, as the sides of a merge. Whichever of the two gets the result, it is the source with the clone's changes.
 *
 * @param base a version of the clone or, after a refresh that merged, of the source
 * @param source only the partitions that the clone has of it
 * @param baseVersion the clone's last version before the changes that the source lacks
 */
public record Branch(
        TableName name,
        Lineage lineage,
        Snapshot base,
        long baseVersion,
        Snapshot head,
        Snapshot source,
        Publications published)
{
    private static final String IN_DOUBT = ", so the source may have some of its changes already. Nothing was changed. Compare the two "
            + "with changed_rows, and apply what the source still lacks to a new clone";

    public static Branch of(TableName name, Snapshot clone, Lineage lineage, Snapshot source)
    {
        Publications published = Publications.of(clone, lineage, source);
        // Another publish may have taken a later version than this one
        long baseVersion = Math.min(published.baseVersion(), clone.version());
        Snapshot base = CloneBase.of(name, clone, lineage, () -> source, baseVersion);
        return new Branch(name, lineage, base, baseVersion, clone, source.through(lineage.filter()), published);
    }

    public boolean hasChanges()
    {
        return OwnChanges.since(head, baseVersion).isPresent();
    }

    /**
     * @param action completes "Can't"
     */
    public Wording wording(String action, boolean mayShowRows)
    {
        TableName conflicts = new TableName(name.catalog(), name.schema(), name.table() + "$conflicts");
        String listing = lineage.sourceCatalog().isEmpty() ? "SELECT * FROM %s lists them all. ".formatted(conflicts) : "";
        return new Wording(
                action,
                "the clone",
                "the source",
                DELTA_CLONE_PUBLISH_CONFLICT,
                "Alter the clone so that the two agree; or save the rows of its $diff in another table, and apply them to a new clone",
                listing + "On the clone, put those rows back as the base has them; or, with a row_key, make them as the source has them, "
                        + "or pass on_conflict => 'clone' or 'source'",
                mayShowRows);
    }

    /**
     * @param into the source's definition, in the terms of the table that gets the result
     */
    public Sides sides(TableDefinition into, Wording wording)
    {
        boolean baseInClone = base.root().equals(head.root());
        boolean cloneChangesRows = !baseInClone || OwnChanges.changesRowsAfter(head, baseVersion);
        TableDefinition written = baseAsWritten();
        return new Sides(
                Side.base("base", base, BaseSchema.ofBase(head, baseVersion, written)),
                new Side("clone", head, head.definition(), cloneChangesRows && differsFromBase(head)),
                new Side("source", source, CloneDefinition.asInClone(source, lineage), sourceMayHaveChanged() && differsFromBase(source)),
                into,
                lineage.overrides().keySet(),
                wording,
                ColumnIds.highest(written.metadata()));
    }

    /**
     * The base's definition in the clone's terms, without the columns that a refresh has taken in since.
     */
    TableDefinition baseAsWritten()
    {
        return base.root().equals(head.root()) ? base.definition() : sourceAsBase();
    }

    /**
     * For a result that goes to the clone.
     */
    public Sides sidesInClone(Wording wording)
    {
        TableDefinition derived = CloneDefinition.derive(source, Optional.of(head), head.tableId(), lineage.overrides());
        Map<String, String> properties = new HashMap<>(derived.metadata().configuration());
        properties.putAll(overriddenProperties());
        return sides(new TableDefinition(derived.protocol(), derived.metadata().withConfiguration(properties)), wording);
    }

    /**
     * What the clone has now under the keys that it was given as overrides.
     */
    public Map<String, String> overriddenProperties()
    {
        return Maps.filterKeys(head.definition().metadata().configuration(), lineage::isOverridden);
    }

    /**
     * Refuses where the source's history has left in doubt which of the clone's changes it has.
     */
    public void checkEarlierPublishes(Wording wording)
    {
        if (published.isOvertakenByCopy()) {
            throw wording.refusal(
                    DELTA_CLONE_PUBLISH_CONFLICT,
                    "a copy of its folder, which has the same table id, has been published" + IN_DOUBT);
        }
        if (published.isCrossedByRefresh()) {
            throw wording.refusal(
                    DELTA_CLONE_PUBLISH_CONFLICT,
                    "an older version of it was published while it was being refreshed" + IN_DOUBT);
        }
        // Another engine's RESTORE brings back an old filter, while the last publish stays the base
        if (base.root().equals(head.root()) && !lineage.hasFilterOf(Lineage.of(base))) {
            throw wording.refusal(DELTA_CLONE_PUBLISH_CONFLICT, "it had other partitions when it was last published" + IN_DOUBT);
        }
        published.undoing().ifPresent(restore -> {
            throw wording.refusal(DELTA_CLONE_PUBLISH_CONFLICT, ("%s. Nothing was changed, and the clone still has those rows. Find them "
                    + "with changed_rows and write them to the source; after that, refresh the clone with discard_changes => true")
                    .formatted(restore));
        });
    }

    public void checkNoDetour(Sides sides)
    {
        if (sides.target().changesRows() && Detours.mayHaveReached(source, lineage)) {
            throw sides.wording().refusal(DELTA_CLONE_PUBLISH_CONFLICT, "the source has been restored or refreshed from a table that "
                    + "descends from the clone" + IN_DOUBT);
        }
    }

    // A clone never loses a table feature, even with its changes discarded. Those that its definition needs still come along.
    private TableDefinition sourceAsBase()
    {
        TableDefinition seen = CloneDefinition.asInClone(base, lineage);
        Set<TableFeature> ofDomains = Set.of(TableFeature.DOMAIN_METADATA, TableFeature.CLUSTERING, TableFeature.LIQUID);
        List<TableFeature> had = Stream.of(TableFeature.values())
                .filter(feature -> head.definition().supports(feature) && !ofDomains.contains(feature))
                .toList();
        return new TableDefinition(Protocols.with(seen.protocol(), had), seen.metadata());
    }

    private boolean differsFromBase(Snapshot side)
    {
        return !FileComparison.ofVersions(base, side).isEmpty();
    }

    private boolean sourceMayHaveChanged()
    {
        long known = lineage.sourceVersion();
        if (known > source.version() || (known < source.version() && known < source.log().earliestVersion())) {
            return true;
        }
        // After a publish, the base is no copy of the source's version, unless the clone has recorded that it is
        return baseVersion != lineage.baseVersion() || OwnChanges.changesRowsAfter(source, known);
    }
}
