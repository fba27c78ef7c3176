package io.deltaclone.trino.clone;

import com.google.common.base.CharMatcher;
import com.google.inject.Inject;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.operation.clone.CloneRequest;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.Cloner;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.BranchCatalog;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.TableName;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.table.lineage.Follow;
import io.deltaclone.table.lineage.SourceFormat;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_BRANCH;
import static io.deltaclone.trino.common.Parameters.TEXT_MAP;
import static io.deltaclone.trino.common.Parameters.optional;
import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * {@code shallow_clone} and {@code deep_clone}, which take the same arguments.
 */
public final class CloneProcedure
{
    private enum Format
    {
        DELTA,
        ICEBERG,
    }

    private final Calls calls;
    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final Cloner cloner;
    private final Operations operations;

    @Inject
    CloneProcedure(Calls calls, CloneCatalog catalog, CatalogDirectory directory, Cloner cloner, Operations operations)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.directory = directory;
        this.cloner = cloner;
        this.operations = operations;
    }

    public Procedure declare(boolean deep, Optional<PartitionFilter> where)
    {
        return new Procedure(
                "system",
                name(deep),
                List.of(required("source"),
                        required("target"),
                        optional("location", VARCHAR),
                        optional("version", BIGINT),
                        optional("timestamp", VARCHAR),
                        optional("mode", VARCHAR),
                        optional("properties", TEXT_MAP),
                        optional("expires_after", VARCHAR),
                        optional("read_only", BOOLEAN),
                        optional("format", VARCHAR),
                        optional("link", VARCHAR),
                        optional("pin_snapshot", BOOLEAN),
                        optional("follow", VARCHAR),
                        optional("history", BOOLEAN),
                        optional("ref", VARCHAR)),
                MethodHandles.insertArguments(ProcedureMethods.bind(this, "call"), 0, deep, where));
    }

    public void call(
            boolean deep,
            Optional<PartitionFilter> where,
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            @Nullable String sourceAndRef,
            @Nullable String target,
            @Nullable String location,
            @Nullable Long version,
            @Nullable String timestamp,
            @Nullable String mode,
            @Nullable Map<String, @Nullable String> properties,
            @Nullable String expiresAfter,
            @Nullable Boolean readOnly,
            @Nullable String format,
            @Nullable String link,
            @Nullable Boolean pinSnapshot,
            @Nullable String follow,
            @Nullable Boolean history,
            @Nullable String ref)
    {
        calls.run(session, accessControl, call -> {
            CloneOptions options = Arguments.options(Arguments.kind(deep, link), mode, properties, expiresAfter, readOnly)
                    .withPinSnapshot(Boolean.TRUE.equals(pinSnapshot));
            RefArgument given = RefArgument.of(call, catalog, sourceAndRef, ref);
            String source = given.source();
            AsOf asOf = asOf(version, Arguments.timestamp(timestamp, session)).on(given.ref());
            Optional<TableName> sourceName = Arguments.isLocation(source) ? Optional.empty() : Optional.of(sourceName(source, deep));
            String sourceText = sourceName.map(TableName::toString).orElseGet(() -> requireNonNull(source).strip());

            TableName targetName = sourceName.filter(_ -> Arguments.isBare(target))
                    .map(name -> Arguments.tableBeside("target", requireNonNull(target), name))
                    .orElseGet(() -> Arguments.table("target", target, catalog.name()));
            CloneCatalog targetCatalog = directory.targetOfAnyFormat(catalog, targetName.catalog());
            SourceFormat targetFormat = targetFormat(format, targetCatalog);
            checkFitTogether(targetFormat, options);
            Optional<Follow> followed = Arguments.follow(follow);
            if (followed.equals(Optional.of(Follow.NAME)) && (sourceName.isEmpty() || targetFormat != SourceFormat.DELTA)) {
                throw new TrinoException(
                        DELTA_CLONE_INVALID_ARGUMENT,
                        "Argument follow can be 'name' only for a Delta clone of a source that is given by name. Leave it out");
            }
            CloneTarget to = new CloneTarget(targetCatalog, targetName.inCatalog(), Arguments.location(location, targetCatalog.storage(session)));
            checkBranch(session, requireNonNull(target), to, sourceName);
            SourceReference from =
                    new SourceReference(sourceName.map(catalog::keeperOf), sourceName.map(TableName::inCatalog), sourceText, asOf, where);
            operations.track(
                    session,
                    call.checkCancelled(),
                    name(deep),
                    sourceText,
                    targetName,
                    operation -> cloner.run(call, from, targetFormat, CloneRequest.of(to, options, _ -> true)
                            .following(followed)
                            .withHistory(Optional.ofNullable(history)), operation));
        });
    }

    private static SourceFormat targetFormat(@Nullable String format, CloneCatalog target)
    {
        Format chosen = Arguments.choice("format", format, target.isAttached() ? Format.ICEBERG : Format.DELTA);
        if (target.isAttached() && chosen != Format.ICEBERG) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("Argument format can't be '%s': %s is an Iceberg REST catalog. "
                    + "Leave it out, or clone to another catalog").formatted(format, target.name()));
        }
        return SourceFormat.valueOf(chosen.name());
    }

    // The wrong source would otherwise make a table that looks like a branch of another.
    private static void checkBranch(ConnectorSession session, String text, CloneTarget target, Optional<TableName> source)
    {
        BranchCatalog tables = target.catalog().tables();
        Optional<BranchName> branch = tables.asBranch(session, target.name())
                .filter(name -> tables.isDeltaTable(session, name.table()));
        if (branch.isEmpty() || CharMatcher.anyOf("\"`").matchesAnyOf(text.substring(text.lastIndexOf('@')))) {
            return;
        }
        Optional<SchemaTableName> sourceTable = source.filter(name -> name.catalog().equals(target.catalog().name()))
                .map(TableName::inCatalog)
                .filter(name -> !tables.isOtherFormat(session, name))
                .map(name -> tables.asBranch(session, name).map(BranchName::table).orElse(name));
        if (!sourceTable.equals(Optional.of(branch.get().table())) && !tables.exists(session, target.name())) {
            throw new TrinoException(DELTA_CLONE_INVALID_BRANCH, ("Argument target names a branch of %s, so source must be that Delta "
                    + "table or another of its branches. For a table with @ in its name, put the name in double quotes")
                    .formatted(target.catalog().qualify(branch.get().table())));
        }
    }

    private static void checkFitTogether(SourceFormat format, CloneOptions options)
    {
        if (options.pinSnapshot() && !options.kind().borrows()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument pin_snapshot is for a clone that borrows its files. Leave it out");
        }
        if (format == SourceFormat.ICEBERG && options.kind().link().isPresent()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument link is for Delta clones. Leave out link or format");
        }
        if (format == SourceFormat.ICEBERG && options.readOnly()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument read_only is for Delta clones: the Iceberg connector would not honour it. Leave it out, and use access control");
        }
    }

    private TableName sourceName(@Nullable String source, boolean deep)
    {
        if (Arguments.isBare(source)) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("Argument source can't be '%s': Trino does not tell a procedure "
                    + "the schema of USE. Write it like 'sales.orders' or 'lake.sales.orders'").formatted(source));
        }
        TableName name = Arguments.table("source", source, catalog.name());
        if (catalog.inGroup(name.catalog()).isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("Argument source names catalog %s, and only that catalog can check "
                    + "your rights to its tables. If it uses this connector, call %s.system.%s. An Iceberg REST catalog must be named in "
                    + "delta.clone.iceberg-catalogs").formatted(name.catalog(), name.catalog(), name(deep)));
        }
        return name;
    }

    private static AsOf asOf(@Nullable Long version, Optional<Instant> timestamp)
    {
        if (version == null) {
            return timestamp.map(AsOf::ofTimestamp).orElse(AsOf.LATEST);
        }
        if (timestamp.isPresent()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Arguments version and timestamp can't both be given. Leave one out");
        }
        if (version < 0) {
            throw Arguments.invalid("version", version, "0 or 12, as the table's $history shows them");
        }
        return AsOf.ofVersion(version);
    }

    private static String name(boolean deep)
    {
        return deep ? "deep_clone" : "shallow_clone";
    }
}
