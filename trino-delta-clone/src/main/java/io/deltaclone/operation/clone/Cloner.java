package io.deltaclone.operation.clone;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.error.Failures;
import io.deltaclone.job.Job;
import io.deltaclone.job.NameTakenException;
import io.deltaclone.job.Plan;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.lineage.SchemaBases;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static java.util.Objects.requireNonNull;

/**
 * Creates, replaces, refreshes and restores a table of any format. The four differ only in what the planner decides.
 */
public final class Cloner
{
    private final Map<SourceFormat, CloneMaker.Factory> formats;
    private final Job job;
    private final CloneCatalog catalog;

    @Inject
    Cloner(Set<CloneMaker.Factory> formats, Job job, CloneCatalog catalog)
    {
        this.formats = Maps.uniqueIndex(formats, CloneMaker.Factory::format);
        this.job = job;
        this.catalog = catalog;
    }

    public void run(Call call, SourceReference source, SourceFormat format, CloneRequest request, Operation operation)
    {
        Call planning = call.withNewMemo();
        ReadAhead ahead = new ReadAhead(planning, source.catalog().orElse(catalog));
        try (CloneMaker<?> maker = ahead.beside(source, request.target(), () ->
                requireNonNull(formats.get(format)).open(planning, source, request.target()))) {
            runAlone(planning, maker, request, operation);
        }
    }

    /**
     * Refreshes the target and keeps its own changes. It plans anew when another writer gets in first.
     */
    public void merge(Call call, SourceReference source, SourceFormat format, CloneRequest request, Winner winner, Operation operation)
    {
        ConflictRetries.run(() -> {
            try (CloneMaker<?> maker = requireNonNull(formats.get(format)).openToMerge(call, source, request.target(), winner)) {
                runAlone(call, maker, request, operation);
            }
        });
    }

    private void runAlone(Call call, CloneMaker<?> maker, CloneRequest request, Operation operation)
    {
        run(call, maker, request, operation);
        CloneTarget target = request.target();
        Origin origin = maker.origin();
        origin.name().ifPresent(source -> Failures.tolerate("record the base of", target.name(), () ->
                SchemaBases.follow(call, target.catalog(), target.name(), origin.catalog(), source)));
    }

    /**
     * @return what was done; empty if the target was left alone
     */
    public <T extends OpenTable> Optional<CloneDecision<T>> run(Call call, CloneMaker<T> maker, CloneRequest request, Operation operation)
    {
        if (maker.origin().format().hasVersions()) {
            operation.sourceVersion(maker.origin().version());
        }
        boolean ifNotExists = request.options().mode() == CloneMode.IF_NOT_EXISTS;
        try {
            Optional<ClonePlan<T>> planned = plan(call, maker, request, Optional.empty());
            planned.ifPresentOrElse(
                    plan -> job.run(call.session(), plan, operation),
                    () -> operation.skip(ifNotExists ? "The target exists" : "The target has been replaced already"));
            return planned.map(ClonePlan::decision);
        }
        catch (NameTakenException _) {
            if (!ifNotExists) {
                throw request.target().alreadyExists();
            }
            operation.skip("The target exists");
            return Optional.empty();
        }
    }

    /**
     * Makes every check, and writes nothing. Empty if the target exists and is to be left alone.
     */
    public <T extends OpenTable> Optional<Plan> plan(Call call, CloneMaker<T> maker, CloneRequest request)
    {
        return plan(call, maker, request, Optional.empty()).map(plan -> plan);
    }

    /**
     * Makes the same checks.
     *
     * @param opened the target, if the caller has just opened it
     * @return false if the target is as a job would leave it, and so needs none
     */
    public <T extends OpenTable> boolean needsJob(Call call, CloneMaker<T> maker, CloneRequest request, Optional<T> opened)
    {
        CloneTarget target = request.target();
        return plan(call, maker, request, opened).map(ClonePlan::decision)
                .filter(maker::isUpToDate)
                // Even a job that commits nothing records the marks of the name, and forgets earlier attempts at it
                .filter(decision -> LastingMarks.of(decision.cloneProperties()).isEmpty())
                .filter(_ -> target.catalog().registry(call.session()).with(call.memo()).attemptsFor(target.qualifiedName()).isEmpty())
                .isEmpty();
    }

    private static <T extends OpenTable> Optional<ClonePlan<T>> plan(
            Call call,
            CloneMaker<T> maker,
            CloneRequest request,
            Optional<T> opened)
    {
        Origin origin = maker.origin();
        // The tag is a commit in the source's metastore, and the clone's DROP must be able to take it off again
        if (request.options().pinSnapshot() && (origin.format() != SourceFormat.ICEBERG || !isNamedBeside(origin, request.target()))) {
            throw new TrinoException(
                    DELTA_CLONE_INVALID_ARGUMENT,
                    "Argument pin_snapshot needs an Iceberg source that is given by name, and a target in the same catalog. Leave it out");
        }
        return new ClonePlanner<>(call, maker, request, opened).decide().map(decision -> {
            Optional<SnapshotPin> pin = pinFor(call, maker.format(), decision);
            return new ClonePlan<>(call.session(), decision, maker.format(), maker.plan(decision), pin);
        });
    }

    private static Optional<SnapshotPin> pinFor(Call call, SourceFormat format, CloneDecision<?> decision)
    {
        if (!decision.cloneProperties().containsKey(SnapshotPin.WANTED)) {
            return Optional.empty();
        }
        Origin origin = decision.origin();
        TableName clone = decision.target().qualifiedName();
        if (!isNamedBeside(origin, decision.target())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("%s pins its snapshots, so it must be refreshed from its source's name "
                    + "in the same catalog. Call refresh_clone").formatted(clone));
        }
        SchemaTableName source = origin.name().orElseThrow();
        call.rights().in(origin.catalog()).checkCanRewrite(source);
        return Optional.of(new SnapshotPin(
                clone,
                decision.table().location(),
                format,
                origin.catalog().qualify(source),
                origin.root(),
                origin.tableId(),
                origin.version()));
    }

    private static boolean isNamedBeside(Origin origin, CloneTarget target)
    {
        return origin.name().isPresent() && origin.catalog().inGroup(target.catalog().name()).isPresent();
    }
}
