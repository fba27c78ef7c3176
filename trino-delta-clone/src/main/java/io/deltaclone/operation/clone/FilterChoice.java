package io.deltaclone.operation.clone;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;

import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_FILTER;

/**
 * Decides which of its source's partitions a target is to have.
 */
record FilterChoice(Origin origin, CloneTarget target, CloneMode mode)
{
    /**
     * Empty for all of them.
     *
     * @param restores whether the target is being put back from itself or from a descendant
     */
    Optional<PartitionFilter> choose(Optional<? extends OpenTable> existing, boolean restores)
    {
        Optional<PartitionFilter> present = existing.flatMap(OpenTable::lineage).flatMap(Lineage::filter);
        // A filtered clone may follow a source that has been rebuilt from it
        if (origin.where().isPresent() && (restores || (present.isEmpty() && existing.filter(this::isAncestor).isPresent()))) {
            throw new TrinoException(DELTA_CLONE_INVALID_FILTER, ("Can't restore a part of %s: it would lose all its other partitions. "
                    + "Clone the part to a new name, and copy its rows with DELETE and INSERT").formatted(target.qualifiedName()));
        }
        if (restores) {
            existing.ifPresent(table -> table.lineage().ifPresent(lineage -> checkSameFilter(table, lineage)));
            return Optional.empty();
        }
        return origin.where().or(() -> present.filter(_ -> mode == CloneMode.REFRESH)).map(this::inSource);
    }

    private boolean isAncestor(OpenTable table)
    {
        return Stream.of(table.tableId(), table.root().canonical(), target.qualifiedName().toString())
                .anyMatch(origin.identities()::contains);
    }

    // A restored clone keeps its base, so a publish would delete the partitions that it has taken in since.
    private void checkSameFilter(OpenTable table, Lineage present)
    {
        if (table.tableId().equals(origin.tableId())) {
            if (!present.hasFilterOf(origin.lineage())) {
                throw new TrinoException(DELTA_CLONE_INVALID_FILTER, ("Can't restore %s to its version %s, when it had other partitions of "
                        + "its source. Clone that version to a new name").formatted(target.qualifiedName(), origin.version()));
            }
        }
        else if (table instanceof OpenDeltaTable clone && wasEverFiltered(clone, present)
                && whenCopied(clone.snapshot()).filter(then -> present.hasFilterOf(Lineage.of(then))).isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INVALID_FILTER, ("Can't restore %1$s from %2$s: it may have had other partitions of its "
                    + "source when that was made, and a publish would then delete the rest. Clone %2$s to a new name; or copy its rows "
                    + "with DELETE and INSERT").formatted(target.qualifiedName(), origin.displayName()));
        }
    }

    private static boolean wasEverFiltered(OpenDeltaTable clone, Lineage lineage)
    {
        return LastingMarks.of(clone.properties()).guarded().containsEntry(LastingMarks.Mark.FILTERED, lineage.sourceTableId());
    }

    // Empty if the origin descends from the clone by way of another table, or the version has left the log.
    private Optional<Snapshot> whenCopied(Snapshot clone)
    {
        return origin.lineage()
                .filter(its -> its.sourceTableId().equals(clone.tableId()))
                .map(Lineage::sourceVersion)
                .filter(version -> version >= clone.log().earliestVersion() && version <= clone.version())
                .map(clone.log()::atVersion);
    }

    // Stored with the names that its columns have now, so that it finds them again after the source has been rebuilt.
    private PartitionFilter inSource(PartitionFilter filter)
    {
        return origin.definition()
                .map(source -> filter.in(source, origin.root()).toFilter())
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_INVALID_FILTER, ("Only a Delta table can be cloned in part, and %s is "
                        + "none. Clone it whole, to a new name").formatted(origin.displayName())));
    }
}
