package io.deltaclone.operation.schema.clone;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.schema.base.Bases;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.operation.upkeep.DropCause;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;

import java.util.Optional;

/**
 * Finds what {@code prune} drops: only what this statement would have made, and whose source has gone. A backup under another name,
 * or of another depth, may be the last copy.
 */
record Orphans(Call call, SchemaCloneRequest request, SchemaPair pair, Bases bases)
{
    Optional<Edit> find(String name)
    {
        ConnectorSession session = call.session();
        if (!request.selects(pair.from().qualify(pair.inSource(name))) || hasSource(name)) {
            return Optional.empty();
        }
        Relation target = Relation.of(session, pair.to(), pair.inTarget(name));
        Optional<Edit> drop = target.table().filter(this::isOrphan)
                .<Edit>map(table -> new Edit.Drop(table, DropCause.PRUNE, this::isOrphan))
                .or(() -> target.view().filter(view -> isOrphan(name, view)).map(view -> Edit.View.drop(pair.inTarget(name), view)));
        drop.filter(_ -> !pair.crossesCatalogs()).ifPresent(edit -> {
            if (edit instanceof Edit.View view) {
                view.checkRights(call.rights());
            }
            else {
                call.rights().checkCanDrop(edit.name());
            }
        });
        return drop;
    }

    private boolean isOrphan(OpenTable table)
    {
        Snapshot clone = ((OpenDeltaTable) table).snapshot();
        String name = table.name().getTableName();
        return !clone.definition().isReadOnly() && pair.lineageOf(table, name)
                // A table that follows its own descendant was an original once
                .filter(lineage -> !lineage.ancestors().contains(table.tableId()))
                .filter(lineage -> !pair.crossesCatalogs() || lineage.createdBy().equals(call.session().getUser()))
                .filter(lineage -> lineage.kind().depth().equals(request.options().kind().depth()))
                .filter(lineage -> !hasSource(name) && OwnChanges.since(clone, lineage.baseVersion()).isEmpty())
                .isPresent();
    }

    private boolean isOrphan(String name, ConnectorViewDefinition view)
    {
        return bases.copiedView(name).equals(Optional.of(ViewText.digest(view, pair.to().name())))
                && (!pair.crossesCatalogs() || ViewText.isCopyBy(view, call.session().getUser()));
    }

    private boolean hasSource(String name)
    {
        return pair.from().tables().exists(call.session(), pair.inSource(name));
    }
}
