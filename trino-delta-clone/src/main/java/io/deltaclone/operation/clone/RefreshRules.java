package io.deltaclone.operation.clone;

import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Follow;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * Refuses a refresh from another table than the target follows, and one that would lose the target's own changes.
 *
 * @param existing the target
 */
record RefreshRules<T extends OpenTable>(CloneMaker<T> maker, CloneRequest request, T existing)
{
    /**
     * @return whether the target is to follow a table that was made from it, as a replica does after a fail-back
     */
    boolean check()
    {
        Origin origin = maker.origin();
        Optional<Lineage> lineage = existing.lineage();
        lineage.flatMap(Lineage::sourceRef).filter(_ -> origin.ref().isEmpty()).ifPresent(ref -> {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("%s follows the branch or tag '%s', and this statement names none. "
                    + "Call refresh_clone; or, to give up that ref's rows for the table's, pass ref => 'main'").formatted(name(), ref));
        });
        if (lineage.filter(origin::isSourceOf).isPresent()) {
            checkFromSource(lineage.get());
            return false;
        }
        // With its arguments swapped, a refresh must not overwrite production from a copy for development, or discard what it has gained
        Optional<Lineage> replica = origin.lineage()
                .filter(its -> its.sourceTableId().equals(existing.tableId()))
                .filter(its -> its.kind() == CloneKind.DEEP && request.options().expiresAfter().isEmpty());
        if (replica.isPresent()) {
            maker.changeSince(existing, replica.get().sourceVersion()).ifPresent(change -> {
                throw hasChanges(change, "mode => 'replace' gives them up");
            });
            return true;
        }
        checkFromRebuiltSource(lineage.orElseThrow(request.target()::notAClone));
        return false;
    }

    private void checkFromSource(Lineage lineage)
    {
        if (request.discardChanges()) {
            return;
        }
        boolean canMerge = maker.format() == SourceFormat.DELTA && maker.origin().format() == SourceFormat.DELTA;
        maker.ownChange(existing, lineage).ifPresent(change -> {
            throw hasChanges(change, "refresh_clone with discard_changes => true gives them up"
                    + (canMerge ? ". To keep them in the clone, call refresh_clone with merge => true" : ""));
        });
    }

    private void checkFromRebuiltSource(Lineage lineage)
    {
        if (!followsName(lineage)) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("%s is not the table that %s was cloned from, which was %s with id %s. "
                    + "The clone may hold the last of that table's rows, so keep a deep_clone of it. Then mode => 'replace' makes it "
                    + "follow the new table; follow => 'name' lets every refresh do that")
                    .formatted(maker.origin().displayName(), name(), lineage.source(), lineage.sourceTableId()));
        }
        // The two tables share no base, so there is nothing to merge against
        maker.changeSince(existing, lineage.baseVersion()).filter(_ -> !request.discardChanges()).ifPresent(change -> {
            throw new TrinoException(DELTA_CLONE_HAS_CHANGES, ("Can't refresh %s: %s, and its source has been rebuilt. Keep the changes "
                    + "in a deep_clone of it. After that, refresh_clone with discard_changes => true gives them up")
                    .formatted(name(), change));
        });
    }

    private boolean followsName(Lineage lineage)
    {
        Origin origin = maker.origin();
        return request.follow().orElse(lineage.follow()) == Follow.NAME
                && origin.name().isPresent()
                && lineage.sourceName().equals(origin.name())
                && lineage.sourceCatalog().equals(origin.catalogSeenFrom(request.target().catalog()));
    }

    private TrinoException hasChanges(String change, String remedy)
    {
        return new TrinoException(DELTA_CLONE_HAS_CHANGES, ("Can't refresh %s: %s. Keep the changes in a deep_clone of it, "
                + "or publish them if they belong in the source. After that, %s").formatted(name(), change, remedy));
    }

    private TableName name()
    {
        return request.target().qualifiedName();
    }
}
