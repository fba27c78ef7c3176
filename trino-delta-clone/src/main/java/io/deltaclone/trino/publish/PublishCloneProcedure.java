package io.deltaclone.trino.publish;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.publish.Publisher;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.MergeArguments;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.trino.common.Parameters.optional;
import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

public final class PublishCloneProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final Publisher publisher;

    @Inject
    PublishCloneProcedure(Calls calls, CloneCatalog catalog, CatalogDirectory directory, Publisher publisher)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.directory = directory;
        this.publisher = publisher;
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "publish_clone",
                List.of(
                        required("clone"),
                        optional("merge", BOOLEAN),
                        optional("expected_version", BIGINT),
                        optional("on_conflict", VARCHAR)),
                ProcedureMethods.bind(this, "call"));
    }

    public void call(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            @Nullable String clone,
            @Nullable Boolean merge,
            @Nullable Long expectedVersion,
            @Nullable String onConflict)
    {
        calls.run(session, accessControl, call -> {
            TableName name = Arguments.table("clone", clone, catalog.name());
            publisher.publish(call, new Publisher.Request(
                    directory.target(catalog, name.catalog()),
                    name.inCatalog(),
                    MergeArguments.winner(merge, onConflict),
                    Optional.ofNullable(expectedVersion)));
        });
    }
}
