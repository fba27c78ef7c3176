package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.Refresher;
import io.deltaclone.operation.clone.columns.SchemaRefresher;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.MergeArguments;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.trino.common.Parameters.optional;
import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

public final class RefreshCloneProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final Refresher refresher;
    private final SchemaRefresher schemas;

    @Inject
    RefreshCloneProcedure(Calls calls, CloneCatalog catalog, CatalogDirectory directory, Refresher refresher, SchemaRefresher schemas)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.directory = directory;
        this.refresher = refresher;
        this.schemas = schemas;
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "refresh_clone",
                List.of(
                        required("clone"),
                        optional("discard_changes", BOOLEAN),
                        optional("merge", BOOLEAN),
                        optional("on_conflict", VARCHAR),
                        optional("schema_only", BOOLEAN)),
                ProcedureMethods.bind(this, "call"));
    }

    public void call(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            @Nullable String clone,
            @Nullable Boolean discardChanges,
            @Nullable Boolean merge,
            @Nullable String onConflict,
            @Nullable Boolean schemaOnly)
    {
        calls.run(session, accessControl, call -> {
            TableName name = Arguments.table("clone", clone, catalog.name());
            CloneTarget target = new CloneTarget(directory.targetOfAnyFormat(catalog, name.catalog()), name.inCatalog(), Optional.empty());
            Optional<Winner> winner = MergeArguments.winner(merge, onConflict);
            boolean discards = Boolean.TRUE.equals(discardChanges);
            MergeArguments.checkNotBoth(winner.isPresent(), discards);
            if (!Boolean.TRUE.equals(schemaOnly)) {
                winner.ifPresentOrElse(found -> refresher.merge(call, target, found), () -> refresher.refresh(call, target, discards));
            }
            else if (winner.isPresent() || discards) {
                throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("Argument schema_only leaves the clone's rows as they are, so it "
                + "can't go with %s. Leave one out").formatted(discards ? "discard_changes" : "merge"));
            }
            else {
                schemas.refresh(call, target);
            }
        });
    }
}
