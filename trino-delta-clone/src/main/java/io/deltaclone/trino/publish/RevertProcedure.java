package io.deltaclone.trino.publish;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.revert.Reverter;
import io.deltaclone.operation.schema.revert.SchemaReverter;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.trino.common.Parameters.optional;
import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

public final class RevertProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final Reverter reverter;
    private final SchemaReverter schemaReverter;

    @Inject
    RevertProcedure(Calls calls, CloneCatalog catalog, Reverter reverter, SchemaReverter schemaReverter)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.reverter = reverter;
        this.schemaReverter = schemaReverter;
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "revert",
                List.of(required("target"), optional("version", BIGINT), optional("query_id", VARCHAR)),
                ProcedureMethods.bind(this, "call"));
    }

    public void call(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            @Nullable String target,
            @Nullable Long version,
            @Nullable String queryId)
    {
        calls.run(session, accessControl, call -> {
            if (Arguments.namesSchema(session, catalog, target)) {
                if (version != null || queryId == null) {
                    throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("Argument target names a schema, which is reverted by query_id "
                            + "alone. For a table, write it like 'sales.orders'"));
                }
                schemaReverter.revert(call, Arguments.ownSchema("target", target, catalog.name()), queryId.strip().toLowerCase(ENGLISH));
                return;
            }
            TableName name = Arguments.table("target", target, catalog.name());
            if (!name.catalog().equals(catalog.name())) {
                throw new TrinoException(
                        DELTA_CLONE_INVALID_ARGUMENT,
                        "Only catalog %1$s can check your rights to %2$s. Call %1$s.system.revert".formatted(name.catalog(), name));
            }
            if (version != null && queryId == null) {
                reverter.revertVersion(call, name.inCatalog(), version);
            }
            else if (version == null && queryId != null) {
                reverter.revertQuery(call, name.inCatalog(), queryId.strip().toLowerCase(ENGLISH));
            }
            else {
                throw new TrinoException(
                        DELTA_CLONE_INVALID_ARGUMENT,
                        "Give either version or query_id, like version => 12. The table's $history lists both");
            }
        });
    }
}
