package io.deltaclone.operation.clone;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.airlift.concurrent.MoreFutures;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.protect.EntryFolder;
import io.deltaclone.protect.SchemaRun;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.storage.UriCodec;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static java.util.Comparator.comparing;

/**
 * One run of {@code clone_schema}: every check first, then the tables in parallel as of one instant, then the views.
 */
public final class SchemaClone
{
    private static final String OPERATION = "clone_schema";
    // A scheduled refresh must not stay at an old instant for good because one table keeps failing
    private static final Duration RESUMABLE_REFRESH = Duration.ofHours(12);

    private final Factory tools;
    private final Call call;
    private final ConnectorSession session;
    private final SchemaCloneRequest request;
    private final CloneCatalog from;
    private final CloneCatalog to;
    private final boolean acrossCatalogs;
    private final Map<SchemaTableName, String> leftOut = new TreeMap<>(comparing(SchemaTableName::getTableName));

    public record Factory(CloneCatalog catalog, Sources sources, Cloner cloner, Operations operations)
    {
        @Inject
        public Factory {}

        public SchemaClone create(Call call, SchemaCloneRequest request)
        {
            return new SchemaClone(this, call, request);
        }
    }

    private SchemaClone(Factory tools, Call call, SchemaCloneRequest request)
    {
        this.tools = tools;
        this.call = call;
        this.session = call.session();
        this.request = request;
        this.from = tools.catalog();
        this.to = request.targetCatalog();
        this.acrossCatalogs = !from.name().equals(to.name());
    }

    public void run()
    {
        from.checkSchemaExists(session, request.source());
        if (!acrossCatalogs && request.source().equals(request.target())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Arguments source and target both name schema %s. Give target another, like 'dev'".formatted(request.source()));
        }
        boolean targetExists = to.tables().schemaExists(session, request.target());
        if (!targetExists && !acrossCatalogs) {
            call.rights().checkCanCreateSchema(request.target(), request.location());
        }
        request.location().ifPresent(location -> TableFolders.checkOutsideTables(to.storage(session), location));
        Optional<StoragePath> schemaLocation = targetExists ? to.tables().schemaLocation(session, request.target()) : request.location();
        Optional<StoragePath> externalFolder = request.location().filter(location -> !schemaLocation.equals(Optional.of(location)));

        EntryFolder<SchemaRun> runs = to.registry(session).schemaRuns();
        String runKey = EntryFolder.keyOf(from.name(), request.source(), to.name(), request.target(), session.getUser(), request.selection(), List.of(request.options(), request.timestamp(), request.location()).toString());
        Optional<SchemaRun> unfinished = runs.find(runKey)
                .filter(run -> targetExists && (request.options().mode() == CloneMode.CREATE || run.startedAt().plus(RESUMABLE_REFRESH).isAfter(Instant.now())));

        Problems refusals = new Problems();
        Map<SchemaTableName, RelationType> relations = from.tables().listRelations(session, request.source());
        List<SchemaTableName> selected = call.rights().visible(relations.keySet()).stream().filter(name -> request.selected().test(name.getTableName())).sorted(comparing(SchemaTableName::getTableName)).toList();
        List<SchemaTableName> tables = ImmutableList.copyOf(Iterables.filter(from.tables().listDeltaTables(session, request.source()), Set.copyOf(selected)::contains));
        SchemaRun run = unfinished.orElseGet(() -> new SchemaRun(request.timestamp().orElseGet(() -> present(tables)), Instant.now().truncatedTo(ChronoUnit.MILLIS)));

        Map<CloneTarget, CloneSource> clones = new LinkedHashMap<>();
        for (SchemaTableName name : tables) {
            CloneTarget target = new CloneTarget(to, targetName(name), externalFolder.map(folder -> folder.child(UriCodec.encode(name.getTableName()).replace("/", "%2F").replace(".", "%2E"))));
            refusals.attempt(name, () -> asOf(name, run.asOf()).filter(source -> unfinished.isEmpty() || !isDone(source, target, run)).ifPresent(source -> {
                check(source, target, targetExists);
                clones.put(target, source);
            }));
        }
        ViewCopies views = new ViewCopies(call, from, request, relations.keySet());
        for (SchemaTableName name : Sets.difference(ImmutableSet.copyOf(selected), Set.copyOf(tables))) {
            refusals.attempt(name, () -> {
                if (!views.plan(name, unfinished.isPresent())) {
                    leftOut.put(name, "It is neither a Delta table nor a Trino view. A Parquet or Iceberg table can be cloned on its own");
                }
            });
        }
        refusals.throwIfAny("Nothing was cloned. Mend these, or leave them out with exclude:", true);

        if (!targetExists) {
            to.tables().createSchema(session, request.target(), schemaLocation);
        }
        runs.put(runKey, run);
        leftOut.forEach((name, reason) -> track(name, operation -> operation.skip(reason)));
        Problems failures = new Problems();
        cloneInParallel(clones, failures);
        views.create(failures);
        if (request.prune()) {
            to.tables().listDeltaTables(session, request.target()).forEach(name -> failures.attempt(name, () -> prune(name)));
        }
        failures.throwIfAny("All else was cloned as of %s%s. The same statement will finish these at that instant:"
                .formatted(run.asOf(), leftOut.isEmpty() ? "" : ", leaving out " + Joiner.on(", ").join(leftOut.keySet())), false);
        forget(runs, runKey, run);
    }

    // While the entry is there, the same statement takes the same instant, so a failure to delete it can't be passed over.
    private static void forget(EntryFolder<SchemaRun> runs, String key, SchemaRun run)
    {
        try {
            runs.delete(key);
        }
        catch (TrinoException _) {
            try {
                runs.delete(key);
            }
            catch (TrinoException e) {
                throw new TrinoException(e::getErrorCode, "Everything was cloned as of %s, but the next run of this statement may take that instant again. %s".formatted(run.asOf(), e.getRawMessage()), e);
            }
        }
    }

    // The store's clock may be ahead of ours, and a commit that has already happened must not count as future.
    private Instant present(List<SchemaTableName> tables)
    {
        List<Instant> times = new ArrayList<>(List.of(Instant.now()));
        Problems reportedLater = new Problems();
        tables.forEach(name -> reportedLater.attempt(name, () -> times.add(from.log(session, from.table(session, name).location()).latest().timestamp())));
        return Collections.max(times);
    }

    private Optional<CloneSource> asOf(SchemaTableName name, Instant instant)
    {
        call.checkCancelled().run();
        CloneSource latest = tools.sources().byName(call, name, AsOf.LATEST);
        Snapshot snapshot = latest.snapshot().orElseThrow();
        if (!snapshot.timestamp().isAfter(instant)) {
            return Optional.of(latest);
        }
        DeltaLog log = snapshot.log();
        if (log.findAtTimestamp(instant).isEmpty() && log.earliestVersion() == 0) {
            leftOut.put(name, "It was created after " + instant);
            return Optional.empty();
        }
        return Optional.of(tools.sources().byName(call, name, AsOf.ofTimestamp(instant)));
    }

    private boolean isDone(CloneSource source, CloneTarget target, SchemaRun run)
    {
        Optional<Lineage> lineage = lineageOf(target.name()).filter(found -> found.sourceTableId().equals(source.table().tableId()));
        return switch (request.options().mode()) {
            case CREATE -> lineage.filter(found -> !found.createdAt().isBefore(run.startedAt())).isPresent();
            // One that was refreshed on its own since must not go back
            case REFRESH -> lineage.filter(found -> found.sourceVersion() > source.table().version()).isPresent();
            case IF_NOT_EXISTS, REPLACE -> false;
        };
    }

    private void check(CloneSource source, CloneTarget target, boolean schemaExists)
    {
        if (schemaExists) {
            new ClonePlanner(call, source, target, request.options()).plan(false);
            return;
        }
        if (!acrossCatalogs) {
            call.rights().checkCanCreate(target.name(), target.location());
        }
        CloneDefinition.derive(source.table(), Optional.empty(), source.table().tableId(), request.options().properties());
    }

    private void cloneInParallel(Map<CloneTarget, CloneSource> clones, Problems failures)
    {
        List<Future<?>> work = new ArrayList<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(from.config().getTableConcurrency(), daemonThreadsNamed("delta-clone-schema-%s"))) {
            clones.forEach((target, source) -> work.add(threads.submit(() -> {
                call.checkCancelled().run();
                SchemaTableName name = source.name().orElseThrow();
                failures.attempt(name, () -> track(name, operation -> tools.cloner().run(call, source, target, request.options(), false, operation)));
            })));
        }
        work.forEach(MoreFutures::getFutureValue);
    }

    private void prune(SchemaTableName name)
    {
        CatalogTable table = to.table(session, name);
        SchemaTableName source = new SchemaTableName(request.source(), name.getTableName());
        Snapshot clone = to.log(session, table.location()).latest();
        Lineage.of(clone)
                .filter(lineage -> lineage.sourceCatalog().orElse(to.name()).equals(from.name()) && (!acrossCatalogs || lineage.createdBy().equals(session.getUser())))
                // Only what this statement would have made: a backup under another name, or of another depth, may be the last copy
                .filter(lineage -> lineage.sourceName().equals(Optional.of(source)) && lineage.kind().depth().equals(request.options().kind().depth()) && !from.tables().exists(session, source))
                .filter(lineage -> request.selected().test(name.getTableName()) && !clone.definition().isReadOnly() && OwnChanges.find(clone, lineage).isEmpty())
                .ifPresent(lineage -> {
                    if (!acrossCatalogs) {
                        call.rights().checkCanDrop(name);
                    }
                    tools.operations().track(session, call.checkCancelled(), "prune", lineage.source(), to.qualify(name), _ -> new TableLifecycle(to).drop(session, table, call.checkCancelled()));
                });
    }

    private Optional<Lineage> lineageOf(SchemaTableName name)
    {
        return to.tables().findTable(session, name).flatMap(table -> to.log(session, table.location()).findLatest()).flatMap(Lineage::of);
    }

    private SchemaTableName targetName(SchemaTableName source)
    {
        return new SchemaTableName(request.target(), source.getTableName());
    }

    private void track(SchemaTableName name, Consumer<Operation> work)
    {
        tools.operations().track(session, call.checkCancelled(), OPERATION, from.qualify(name), to.qualify(targetName(name)), work);
    }
}
