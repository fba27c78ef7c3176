package io.deltaclone.operation.schema;

import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.protect.CloneCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * Copies a schema's views to its clone. They belong to the caller, so they show nothing that the caller could not read anyway.
 */
final class ViewCopies
{
    private final Call call;
    private final CloneCatalog from;
    private final SchemaCloneRequest request;
    private final ViewReferences references;
    private final Map<SchemaTableName, ConnectorViewDefinition> planned = new LinkedHashMap<>();

    ViewCopies(Call call, CloneCatalog from, SchemaCloneRequest request, Set<SchemaTableName> sourceRelations)
    {
        this.call = call;
        this.from = from;
        this.request = request;
        this.references = new ViewReferences(
                new CatalogSchemaName(from.name(), request.source()),
                new CatalogSchemaName(request.targetCatalog().name(), request.target()),
                name -> sourceRelations.contains(name) || (from.tables().schemaExists(call.session(), name.getSchemaName()) && from.tables().exists(call.session(), name)));
    }

    /**
     * Checks that a view can be copied, and notes it down.
     *
     * @param resuming whether an earlier run may have copied it already
     * @return false if it is not a view
     */
    boolean plan(SchemaTableName name, boolean resuming)
    {
        ConnectorSession session = call.session();
        Optional<ConnectorViewDefinition> found = from.views().findView(session, name);
        if (found.isEmpty()) {
            return false;
        }
        CloneCatalog to = request.targetCatalog();
        boolean acrossCatalogs = !to.name().equals(from.name());
        SchemaTableName target = new SchemaTableName(request.target(), name.getTableName());
        call.rights().checkCanSelect(name, found.get().getColumns().stream().map(ConnectorViewDefinition.ViewColumn::getName).collect(toImmutableSet()));
        if (!acrossCatalogs) {
            call.rights().checkCanCreateView(target);
        }
        ConnectorViewDefinition copy = references.redirect(found.get(), session.getUser());
        if (to.tables().exists(session, target)) {
            CloneMode mode = request.options().mode();
            Optional<ConnectorViewDefinition> existing = to.views().findView(session, target);
            boolean same = existing.filter(view -> ViewReferences.sql(view).equals(ViewReferences.sql(copy)) && view.getColumns().toString().equals(copy.getColumns().toString())).isPresent();
            if (mode == CloneMode.IF_NOT_EXISTS || (same && (resuming || mode != CloneMode.CREATE))) {
                return true;
            }
            if (mode == CloneMode.CREATE || existing.isEmpty()) {
                throw new TrinoException(TABLE_ALREADY_EXISTS, "%s already exists. Rename it, or leave it out with exclude"
                        .formatted(to.qualify(target)));
            }
            if (mode == CloneMode.REFRESH && !ViewReferences.isCopy(existing.get())) {
                throw new TrinoException(DELTA_CLONE_HAS_CHANGES,
                        "Can't refresh view %s: it has been changed, or is not a copy. Rename it, or leave it out with exclude"
                                .formatted(to.qualify(target)));
            }
            if (acrossCatalogs && !ViewReferences.isCopyBy(existing.get(), session.getUser())) {
                throw new AccessDeniedException("Cannot replace view %s from catalog %s: it is not yours".formatted(to.qualify(target), from.name()));
            }
        }
        planned.put(target, copy);
        return true;
    }

    void create(Problems failures)
    {
        boolean replace = request.options().mode() == CloneMode.REPLACE || request.options().mode() == CloneMode.REFRESH;
        planned.forEach((name, view) -> failures.attempt(name, () -> request.targetCatalog().views().createView(call.session(), name, view, replace)));
    }
}
