package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.schema.SchemaClone;
import io.deltaclone.operation.schema.SchemaCloneRequest;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

import static io.deltaclone.trino.common.Parameters.TEXT_ARRAY;
import static io.deltaclone.trino.common.Parameters.TEXT_MAP;
import static io.deltaclone.trino.common.Parameters.optional;
import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

public final class CloneSchemaProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final SchemaClone.Factory schemaClones;

    @Inject
    CloneSchemaProcedure(Calls calls, CloneCatalog catalog, CatalogDirectory directory, SchemaClone.Factory schemaClones)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.directory = directory;
        this.schemaClones = schemaClones;
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "clone_schema",
                List.of(required("source"),
                        required("target"),
                        optional("deep", BOOLEAN),
                        optional("location", VARCHAR),
                        optional("timestamp", VARCHAR),
                        optional("mode", VARCHAR),
                        optional("properties", TEXT_MAP),
                        optional("expires_after", VARCHAR),
                        optional("read_only", BOOLEAN),
                        optional("include", TEXT_ARRAY),
                        optional("exclude", TEXT_ARRAY),
                        optional("prune", BOOLEAN)),
                ProcedureMethods.bind(this, "call"));
    }

    public void call(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            @Nullable String source,
            @Nullable String target,
            @Nullable Boolean deep,
            @Nullable String location,
            @Nullable String timestamp,
            @Nullable String mode,
            @Nullable Map<String, @Nullable String> properties,
            @Nullable String expiresAfter,
            @Nullable Boolean readOnly,
            @Nullable List<@Nullable String> include,
            @Nullable List<@Nullable String> exclude,
            @Nullable Boolean prune)
    {
        calls.run(session, accessControl, call -> {
            CatalogSchemaName from = Arguments.schema("source", source, catalog.name());
            if (!from.getCatalogName().equals(catalog.name())) {
                throw Arguments.invalid("source", source, "'sales', a schema of the catalog that you call");
            }
            CatalogSchemaName to = Arguments.schema("target", target, catalog.name());
            CloneCatalog targetCatalog = directory.target(catalog, to.getCatalogName());
            Predicate<String> included = include == null ? _ -> true : Arguments.likeAny("include", include);
            SchemaCloneRequest request = new SchemaCloneRequest(
                    from.getSchemaName(),
                    targetCatalog,
                    to.getSchemaName(),
                    Arguments.location(location, targetCatalog.storage(session)),
                    Arguments.timestamp(timestamp, session),
                    Arguments.options(Boolean.TRUE.equals(deep) ? CloneKind.DEEP : CloneKind.SHALLOW, mode, properties, expiresAfter, readOnly),
                    exclude == null ? included : included.and(Arguments.likeAny("exclude", exclude).negate()),
                    include + " except " + exclude,
                    Boolean.TRUE.equals(prune));
            schemaClones.create(call, request).run();
        });
    }
}
