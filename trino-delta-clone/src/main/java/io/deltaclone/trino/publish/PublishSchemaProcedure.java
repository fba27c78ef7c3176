package io.deltaclone.trino.publish;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.schema.publish.SchemaPlanner;
import io.deltaclone.operation.schema.publish.SchemaPublisher;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.trino.common.Parameters.optional;
import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

public final class PublishSchemaProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final SchemaPublisher publisher;

    @Inject
    PublishSchemaProcedure(Calls calls, CloneCatalog catalog, SchemaPublisher publisher)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.publisher = publisher;
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "publish_schema",
                List.of(
                        required("clone"),
                        optional("source", VARCHAR),
                        optional("merge", BOOLEAN),
                        optional("prune", BOOLEAN),
                        optional("expected_plan", VARCHAR)),
                ProcedureMethods.bind(this, "call"));
    }

    public void call(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            @Nullable String clone,
            @Nullable String source,
            @Nullable Boolean merge,
            @Nullable Boolean prune,
            @Nullable String expectedPlan)
    {
        calls.run(session, accessControl, call -> publisher.publish(
                call,
                request(catalog, clone, source, merge, prune),
                Optional.ofNullable(expectedPlan).map(id -> id.strip().toLowerCase(ENGLISH))));
    }

    static SchemaPlanner.Request request(
            CloneCatalog catalog,
            @Nullable String clone,
            @Nullable String source,
            @Nullable Boolean merge,
            @Nullable Boolean prune)
    {
        return new SchemaPlanner.Request(
                Arguments.ownSchema("clone", clone, catalog.name()),
                Optional.ofNullable(source).map(text -> Arguments.ownSchema("source", text, catalog.name())),
                Boolean.TRUE.equals(merge),
                Boolean.TRUE.equals(prune));
    }
}
