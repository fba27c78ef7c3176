package io.deltaclone.operation.schema.clone;

import com.google.common.base.Joiner;
import com.google.common.collect.Comparators;
import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.Cloner;
import io.deltaclone.operation.clone.delta.DeltaMaker;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.schema.edit.SchemaEditor;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.SchemaRun;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;

/**
 * Runs {@code clone_schema}: every check first, then each schema's tables and views, all as of one instant.
 */
public record SchemaCloner(
        CloneCatalog catalog,
        DeltaMaker.Opener makers,
        Cloner cloner,
        Merger merger,
        SchemaEditor.Factory editors,
        Operations operations)
{
    static final String OPERATION = "clone_schema";
    // A commit may appear later than its file's time says: S3 counts whole seconds, and by its own clock
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(2);

    @Inject
    public SchemaCloner {}

    public void run(Call call, SchemaCloneRequest request)
    {
        List<SchemaClone> schemas = new ArrayList<>();
        Problems refusals = new Problems();
        try {
            String source = catalog.name() + "." + request.source();
            String target = request.targetCatalog().name() + "." + request.target();
            SchemaRun run = operations.listingFailure(call.session(), OPERATION, source, target, () ->
                    check(call, request, schemas, refusals));
            carryOut(request, schemas, run, refusals);
        }
        finally {
            schemas.forEach(SchemaClone::close);
        }
    }

    private SchemaRun check(Call call, SchemaCloneRequest request, List<SchemaClone> schemas, Problems refusals)
    {
        List<SchemaPair> pairs = SchemaPair.of(call, catalog, request);
        pairs.forEach(pair -> schemas.add(SchemaClone.survey(this, call, request, pair, pairs)));
        if (request.included().isPresent() && schemas.stream().noneMatch(SchemaClone::includesAnything)) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("Argument include selects no table or view of %s. Check the names with "
                    + "SHOW TABLES, and write it like ARRAY['fact%%', 'customers']").formatted(request.source()));
        }
        schemas.forEach(SchemaClone::listRecords);
        Optional<SchemaRun> unfinished = schemas.stream().flatMap(schema -> schema.unfinishedRun().stream()).findFirst();
        SchemaRun run = unfinished.orElseGet(() -> new SchemaRun(
                request.timestamp().orElseGet(() -> present(schemas)),
                Instant.now().truncatedTo(ChronoUnit.MILLIS)));
        schemas.forEach(schema -> schema.check(run, unfinished.isPresent(), refusals));
        if (!request.goesOn()) {
            refusals.throwIfAny("Nothing was cloned. Mend these, or leave them out with exclude:", true);
        }
        return run;
    }

    // The store's clock may be ahead of ours, and a commit that has already happened must not count as future.
    private static Instant present(List<SchemaClone> schemas)
    {
        Instant now = Instant.now();
        Instant newest = schemas.stream().flatMap(SchemaClone::latestCommitTimes).reduce(Instant.EPOCH, Comparators::max);
        if (newest.plus(CLOCK_SLACK).isAfter(now)) {
            // That commit may have come after the look at another table, which may have had an earlier one in between
            schemas.forEach(SchemaClone::forgetSources);
        }
        return Comparators.max(now, newest);
    }

    private static void carryOut(SchemaCloneRequest request, List<SchemaClone> schemas, SchemaRun run, Problems refusals)
    {
        schemas.forEach(schema -> schema.begin(run));
        Problems failures = new Problems();
        schemas.forEach(schema -> schema.carryOut(failures));
        // A table that can't be cloned at all must not hold a scheduled job at this instant
        boolean keepsInstant = !failures.isEmpty() || (!refusals.isEmpty() && request.mode() == CloneMode.CREATE);
        if (!keepsInstant) {
            schemas.forEach(schema -> forget(run, () -> schema.forgetRun(refusals.isEmpty())));
        }
        failures.addAll(refusals);
        List<SchemaTableName> leftOut = schemas.stream().flatMap(SchemaClone::leftOut).toList();
        failures.throwIfAny("All else was cloned as of %s%s. %s:".formatted(
                        run.asOf(),
                        leftOut.isEmpty() ? "" : ", leaving out " + Joiner.on(", ").join(leftOut),
                        keepsInstant ? "The same statement will finish these at that instant" : "Mend these, or leave them out with exclude"),
                false);
    }

    // While the entry is there, the same statement takes the same instant, so a failure to delete it can't be passed over.
    private static void forget(SchemaRun run, Runnable deletion)
    {
        if (Failures.tolerate("forget the run of", run.startedAt(), deletion)) {
            return;
        }
        try {
            deletion.run();
        }
        catch (TrinoException e) {
            throw new TrinoException(
                    e::getErrorCode,
                    "Everything was cloned as of %s, but the next run of this statement may take that instant again. %s"
                            .formatted(run.asOf(), e.getRawMessage()),
                    e);
        }
    }
}
