package io.deltaclone.operation.schema.clone;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.catalog.TableCatalog.Ability;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.base.ViewReferences;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.operation.upkeep.DropCause;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.table.lineage.Follow;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * Plans the copies of a schema's views. They belong to the caller, so they show nothing that the caller could not read anyway.
 */
record ViewCopies(Call call, SchemaCloneRequest request, SchemaPair pair, ViewReferences references, Overwrites overwrites)
{
    /**
     * @param base empty if the target does not end up with a copy
     */
    record Planned(List<Edit> edits, Optional<ClonedSchema.Base> base)
    {
        static final Planned NOTHING = new Planned(List.of(), Optional.empty());
    }

    /**
     * @param resuming whether an earlier run may have copied it already
     * @param mayReplace asked of a table that has the copy's name
     */
    Planned plan(String name, ConnectorViewDefinition view, Relation target, boolean resuming, Predicate<OpenTable> mayReplace)
    {
        SchemaTableName copyName = pair.inTarget(name);
        call.rights().checkCanRead(pair.inSource(name), view);
        pair.to().tables().checkHas(Ability.VIEWS, copyName);
        if (!pair.crossesCatalogs()) {
            call.rights().checkCanCreateView(copyName);
        }
        ConnectorViewDefinition copy = ViewText.asCopy(references.redirect(view), call.session().getUser());
        String digest = ViewText.digest(copy, pair.to().name());
        Optional<ClonedSchema.Base> base = Optional.of(
                ClonedSchema.Base.of(pair.source(), new ClonedSchema.ViewBase(ViewText.digest(view, pair.from().name()), digest)));
        CloneMode mode = request.mode();
        if (target.view().filter(found -> ViewText.digest(found, pair.to().name()).equals(digest)).isPresent()
                && (resuming || mode != CloneMode.CREATE)) {
            return new Planned(List.of(), base);
        }
        if (target instanceof Relation.Absent) {
            if (overwrites.staysDropped(name)) {
                return Planned.NOTHING;
            }
        }
        else if (mode == CloneMode.IF_NOT_EXISTS) {
            return Planned.NOTHING;
        }
        else if (mode == CloneMode.CREATE || target instanceof Relation.Other) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "%s already exists. Rename it, or leave it out with exclude"
                    .formatted(pair.to().qualify(copyName)));
        }
        else if (!overwrites.mayOverwrite(name, target) || !target.table().map(mayReplace::test).orElse(true)) {
            return Planned.NOTHING;
        }
        Stream<Edit> drop = target.table().stream().map(table -> {
            if (!pair.crossesCatalogs()) {
                call.rights().checkCanDrop(copyName);
            }
            checkIsNoBackup(table);
            return Edit.Drop.ifUnchanged(call.session(), pair.to(), table, DropCause.PRUNE);
        });
        return new Planned(Stream.concat(drop, Stream.of(new Edit.View(copyName, target.view(), Optional.of(copy)))).toList(), base);
    }

    // A scheduled refresh must not take a backup just as its source has gone.
    private void checkIsNoBackup(OpenDeltaTable table)
    {
        boolean isAskedFor = request.mode() == CloneMode.REPLACE
                || request.prune()
                || request.ownWork() == SchemaCloneRequest.OwnWork.DISCARD;
        if (!isAskedFor && table.lineage()
                .filter(lineage -> !lineage.kind().borrows() && request.follow().orElse(lineage.follow()) == Follow.TABLE)
                .isPresent()) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("The source of %s has become a view, so the clone may hold the last "
                    + "of its rows. Rename the clone; or pass prune => true to drop it").formatted(pair.to().qualify(table.name())));
        }
    }
}
