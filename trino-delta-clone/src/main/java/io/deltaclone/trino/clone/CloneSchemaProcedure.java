package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.operation.schema.clone.SchemaCloneRequest;
import io.deltaclone.operation.schema.clone.SchemaCloneRequest.OwnWork;
import io.deltaclone.operation.schema.clone.SchemaCloner;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.MergeArguments;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.trino.common.Parameters.TEXT_ARRAY;
import static io.deltaclone.trino.common.Parameters.TEXT_MAP;
import static io.deltaclone.trino.common.Parameters.optional;
import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

public final class CloneSchemaProcedure
        implements Provider<Procedure>
{
    private enum OnError
    {
        FAIL,
        CONTINUE,
    }

    private final Calls calls;
    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final SchemaCloner cloner;

    @Inject
    CloneSchemaProcedure(Calls calls, CloneCatalog catalog, CatalogDirectory directory, SchemaCloner cloner)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.directory = directory;
        this.cloner = cloner;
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
                        optional("prune", BOOLEAN),
                        optional("link", VARCHAR),
                        optional("discard_changes", BOOLEAN),
                        optional("on_error", VARCHAR),
                        optional("follow", VARCHAR),
                        optional("merge", BOOLEAN),
                        optional("other_formats", BOOLEAN),
                        optional("history", BOOLEAN)),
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
            @Nullable Boolean prune,
            @Nullable String link,
            @Nullable Boolean discardChanges,
            @Nullable String onError,
            @Nullable String follow,
            @Nullable Boolean merge,
            @Nullable Boolean otherFormats,
            @Nullable Boolean history)
    {
        calls.run(session, accessControl, call -> {
            String from = Arguments.ownSchema("source", source, catalog.name());
            CatalogSchemaName to = Arguments.schema("target", target, catalog.name());
            CloneCatalog targetCatalog = directory.target(catalog, to.getCatalogName());
            CloneKind kind = Arguments.kind(Boolean.TRUE.equals(deep), link);
            CloneOptions options = Arguments.options(kind, mode, properties, expiresAfter, readOnly);
            SchemaCloneRequest request = new SchemaCloneRequest(
                    from,
                    targetCatalog,
                    to.getSchemaName(),
                    Arguments.location(location, targetCatalog.storage(session)),
                    Arguments.timestamp(timestamp, session),
                    options,
                    Optional.ofNullable(include).map(patterns -> Arguments.likeAny("include", patterns)),
                    Arguments.likeAny("exclude", exclude == null ? List.of() : exclude),
                    include + " except " + exclude,
                    Boolean.TRUE.equals(prune),
                    ownWork(options.mode(), Boolean.TRUE.equals(discardChanges), Boolean.TRUE.equals(merge), timestamp != null),
                    Arguments.choice("on_error", onError, OnError.FAIL) == OnError.CONTINUE,
                    Arguments.follow(follow),
                    Boolean.TRUE.equals(otherFormats),
                    Optional.ofNullable(history));
            cloner.run(call, request);
        });
    }

    private static OwnWork ownWork(CloneMode mode, boolean discards, boolean merges, boolean hasTimestamp)
    {
        MergeArguments.checkNotBoth(merges, discards);
        // A replace discards them anyway
        if (mode != CloneMode.REFRESH && (merges || (discards && mode != CloneMode.REPLACE))) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument %s applies to a refresh. Pass mode => 'refresh' as well"
                    .formatted(merges ? "merge" : "discard_changes"));
        }
        if (merges && hasTimestamp) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "A merge takes in the source as it is now. Leave out timestamp");
        }
        if (merges) {
            return OwnWork.MERGE;
        }
        return discards ? OwnWork.DISCARD : OwnWork.REFUSE;
    }
}
