package io.deltaclone.operation.schema.clone;

import com.google.common.base.Suppliers;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.schema.base.Bases;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.base.ViewText;
import io.trino.spi.TrinoException;
import io.trino.spi.security.AccessDeniedException;

import java.util.Optional;
import java.util.function.Supplier;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;

/**
 * Decides whether a replace or a refresh may take away what the target has under a name, where that is not simply a clone to refresh:
 * a view, a table that was rebuilt, or a table whose source has become a view.
 */
record Overwrites(Call call, SchemaCloneRequest request, SchemaPair pair, Bases bases)
{
    /**
     * @return false if it is to stay as it is
     */
    boolean mayOverwrite(String name, Relation target)
    {
        checkIsCallers(name, target);
        if (request.mode() == CloneMode.REPLACE) {
            return true;
        }
        Supplier<Relation> source = Suppliers.memoize(() -> Relation.of(call.session(), pair.from(), pair.inSource(name)));
        boolean known = bases.of(name).isPresent();
        if ((mayDiscard(name) && request.ownWork() == SchemaCloneRequest.OwnWork.DISCARD) || !holdsOwnWork(name, target, source)) {
            return true;
        }
        if (known && request.ownWork() == SchemaCloneRequest.OwnWork.MERGE) {
            bases.sourceChange(name, source.get(), true).ifPresent(change -> {
                throw refusal(name, target, "it has been made anew in the clone, and %s, so the two can't be merged"
                        .formatted(change), true);
            });
            return false;
        }
        throw refusal(name, target, known
                ? "it has been changed or made anew in the clone"
                : "it is not known to come from the source", mayDiscard(name));
    }

    /**
     * Never what a schema held before anything was cloned into it.
     */
    boolean mayDiscard(String name)
    {
        return bases.of(name).isPresent() || bases.record().origin()
                .filter(origin -> origin.madeForClones() && origin.comesFrom(pair.from().name(), pair.source()))
                .isPresent();
    }

    /**
     * Whether the name is missing from the target because a user has dropped it there, and a merge is to keep that.
     */
    boolean staysDropped(String name)
    {
        return request.ownWork() == SchemaCloneRequest.OwnWork.MERGE
                && bases.of(name).isPresent()
                && bases.sourceChange(name, Relation.of(call.session(), pair.from(), pair.inSource(name)), false).isEmpty();
    }

    private boolean holdsOwnWork(String name, Relation target, Supplier<Relation> source)
    {
        return switch (target) {
            case Relation.View view -> {
                String digest = ViewText.digest(view.definition(), pair.to().name());
                Optional<String> copy = bases.copiedView(name);
                // The mark outlives a COMMENT or a RENAME, which only a merge promises to keep
                boolean isCopy = ViewText.isCopy(view.definition())
                        && (copy.isEmpty() || request.ownWork() != SchemaCloneRequest.OwnWork.MERGE);
                yield !isCopy
                        && !copy.equals(Optional.of(digest))
                        && !bases.wasPublished(name, view.definition(), source.get());
            }
            case Relation.Table table -> !isUnchangedClone(table.open(), name)
                    && source.get().table().map(OpenDeltaTable::snapshot)
                    .filter(found -> bases.isPublished(table.open(), found) || bases.equalsBase(table.open(), found))
                    .isEmpty();
            case Relation.Absent _ -> false;
            case Relation.Other _ -> true;
        };
    }

    private boolean isUnchangedClone(OpenDeltaTable table, String name)
    {
        return pair.lineageOf(table, name).filter(lineage -> OwnChanges.since(table.snapshot(), lineage.baseVersion()).isEmpty())
                .isPresent();
    }

    // The target's own access rules can't be asked from another catalog.
    private void checkIsCallers(String name, Relation target)
    {
        String user = call.session().getUser();
        if (pair.crossesCatalogs()
                && target.view().filter(view -> ViewText.isCopyBy(view, user)).isEmpty()
                && target.table().flatMap(table -> pair.lineageOf(table, name)).filter(made -> made.createdBy().equals(user)).isEmpty()) {
            boolean isRedefined = target.view().filter(view -> !ViewText.isCopy(view)).isPresent();
            throw request.mode() == CloneMode.REFRESH && isRedefined
                    ? refusal(name, target, "it has been changed, or is not a copy", false)
                    : new AccessDeniedException("Cannot replace %s from catalog %s: it is not yours"
                                                .formatted(pair.to().qualify(pair.inTarget(name)), pair.from().name()));
        }
    }

    private TrinoException refusal(String name, Relation target, String reason, boolean mayDiscard)
    {
        boolean isNoClone = target.table().filter(table -> table.lineage().isEmpty()).isPresent()
                && request.ownWork() == SchemaCloneRequest.OwnWork.REFUSE;
        return new TrinoException(isNoClone ? DELTA_CLONE_NOT_A_CLONE : DELTA_CLONE_HAS_CHANGES, "Can't refresh %s%s: %s. %s".formatted(
                target.view().isPresent() ? "view " : "",
                pair.to().qualify(pair.inTarget(name)),
                reason,
                "Rename it, or leave it out with exclude" + (mayDiscard
                        ? ". merge => true keeps it while its source is unchanged, and discard_changes => true gives it up"
                        : "")));
    }
}
