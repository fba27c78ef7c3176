package io.deltaclone.operation.clone;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.error.Failures;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static java.util.Objects.requireNonNull;

/**
 * Creates, replaces, refreshes and restores a table of any format. The four differ only in what the planner decides.
 */
public final class Cloner
{
    private final Map<SourceFormat, CloneMaker.Factory> formats;
    private final Job job;

    @Inject
    Cloner(Set<CloneMaker.Factory> formats, Job job)
    {
        this.formats = Maps.uniqueIndex(formats, CloneMaker.Factory::format);
        this.job = job;
    }

    public void run(Call call, SourceReference source, SourceFormat format, CloneRequest request, Operation operation)
    {
        try (CloneMaker<?> maker = requireNonNull(formats.get(format)).open(call, source, request.target())) {
            run(call, maker, request, operation);
        }
    }

    /**
     * Refreshes the target and keeps its own changes. It plans anew when another writer gets in first.
     */
    public void merge(Call call, SourceReference source, SourceFormat format, CloneRequest request, Winner winner, Operation operation)
    {
        ConflictRetries.run(() -> {
            try (CloneMaker<?> maker = requireNonNull(formats.get(format)).openToMerge(call, source, request.target(), winner)) {
                run(call, maker, request, operation);
            }
        });
    }

    /**
     * Fails as {@link #run} would before it writes anything.
     */
    public <T extends OpenTable> void check(Call call, CloneMaker<T> maker, CloneRequest request)
    {
        new ClonePlanner<>(call, maker, request).decide().ifPresent(maker::plan);
    }

    public <T extends OpenTable> void run(Call call, CloneMaker<T> maker, CloneRequest request, Operation operation)
    {
        Origin origin = maker.origin();
        CloneTarget target = request.target();
        if (origin.format().hasVersions()) {
            operation.sourceVersion(origin.version());
        }
        // The tag is a commit in the source's metastore, and the clone's DROP must be able to take it off again
        if (request.options().pinSnapshot() && (origin.format() != SourceFormat.ICEBERG || !isNamedBeside(origin, target))) {
            throw new TrinoException(
                    DELTA_CLONE_INVALID_ARGUMENT,
                    "Argument pin_snapshot needs an Iceberg source that is given by name, and a target in the same catalog. Leave it out");
        }
        Optional<CloneDecision<T>> decision = new ClonePlanner<>(call, maker, request).decide();
        if (decision.isEmpty()) {
            operation.skip(request.options().mode() == CloneMode.IF_NOT_EXISTS
                    ? "The target exists" : "The target has been replaced already");
        }
        else if (carryOut(call, maker, decision.get(), operation) == Job.Outcome.NAME_TAKEN) {
            if (request.options().mode() != CloneMode.IF_NOT_EXISTS) {
                throw target.alreadyExists();
            }
            operation.skip("The target exists");
        }
    }

    private <T extends OpenTable> Job.Outcome carryOut(Call call, CloneMaker<T> maker, CloneDecision<T> decision, Operation operation)
    {
        CloneCatalog catalog = decision.target().catalog();
        StoragePath folder = decision.table().location();
        SnapshotPins pins = new SnapshotPins(call.session(), catalog);
        Optional<SnapshotPin> pin = pinFor(call, maker.format(), decision);
        boolean mayLeavePin = pin.isPresent() || decision.existing().filter(SnapshotPins::isWantedBy).isPresent();
        Plan plan = new ClonePlan<>(decision, maker.format(), maker.plan(decision), () -> pin.ifPresent(pins::pin));
        try {
            Job.Outcome outcome = job.run(call.session(), plan, operation);
            if (outcome == Job.Outcome.COMMITTED && decision.adopted()) {
                Registry registry = catalog.registry(call.session());
                Failures.tolerate("forget earlier attempts at", folder, () ->
                        registry.forgetCreationsAt(folder, registry.attemptsFor(decision.target().qualifiedName())));
            }
            return outcome;
        }
        catch (RuntimeException e) {
            mayLeavePin &= !Failures.isOutcomeUnknown(e);
            throw e;
        }
        finally {
            if (mayLeavePin) {
                pins.releaseUnneeded(folder);
            }
        }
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
        call.rights().checkCanRewrite(source);
        return Optional.of(new SnapshotPin(
                clone,
                decision.table().location(),
                format,
                origin.catalog()
                        .qualify(source),
                origin.root(),
                origin.tableId(),
                origin.version()));
    }

    private static boolean isNamedBeside(Origin origin, CloneTarget target)
    {
        return origin.name().isPresent() && origin.catalog().name().equals(target.catalog().name());
    }

    private record ClonePlan<T extends OpenTable>(
            CloneDecision<T> decision,
            SourceFormat format,
            Function<Operation, Work> work,
            Runnable pin)
            implements Plan
    {
        @Override
        public Intent intent()
        {
            return decision.intent();
        }

        @Override
        public Work begin(Operation operation)
        {
            pin.run();
            return work.apply(operation);
        }

        @Override
        public Optional<CloneRecord> record(Optional<CloneRecord> known, Set<Loan> loans)
        {
            return decision.record(format, known, loans);
        }
    }
}
