package io.deltaclone.operation.schema;

import com.google.common.base.Joiner;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.airlift.concurrent.MoreFutures;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneRequest;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.Cloner;
import io.deltaclone.operation.clone.delta.DeltaMaker;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.operation.upkeep.AutomaticDrops;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.SchemaBaseline;
import io.deltaclone.protect.entry.SchemaRun;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.UriCodec;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.PrincipalType;
import io.trino.spi.security.TrinoPrincipal;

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

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static java.util.Comparator.comparing;

/**
 * One run of {@code clone_schema}: every check first, then the tables in parallel as of one instant, then the views.
 */
public final class SchemaClone
{
    // A scheduled refresh must not stay at an old instant for good because one table keeps failing
    static final Duration RESUMABLE = Duration.ofHours(12);

    private static final String OPERATION = "clone_schema";

    private final Factory tools;
    private final Call call;
    private final ConnectorSession session;
    private final SchemaCloneRequest request;
    private final CloneMode mode;
    private final CloneCatalog from;
    private final CloneCatalog to;
    private final boolean acrossCatalogs;
    private final Map<SchemaTableName, String> leftOut = new TreeMap<>(comparing(SchemaTableName::getTableName));

    public record Factory(CloneCatalog catalog, DeltaMaker.Opener makers, Cloner cloner, AutomaticDrops drops, Operations operations)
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
        this.mode = request.options().mode();
        this.from = tools.catalog();
        this.to = request.targetCatalog();
        this.acrossCatalogs = !from.name().equals(to.name());
    }

    public void run()
    {
        boolean targetExists = checkSchemas();
        Optional<StoragePath> schemaLocation = targetExists ? to.tables().schemaLocation(session, request.target()) : request.location();
        Optional<StoragePath> externalFolder = request.location().filter(location -> !schemaLocation.equals(Optional.of(location)));

        Map<SchemaTableName, RelationType> relations = from.tables().listRelations(session, request.source());
        Set<SchemaTableName> selected = call.rights().visible(relations.keySet()).stream()
                .filter(name -> request.selected().test(name.getTableName()))
                .collect(toImmutableSet());
        List<SchemaTableName> tables = from.tables().listDeltaTables(session, request.source()).stream().filter(selected::contains)
                .toList();

        Registry registry = to.registry(session);
        Optional<SchemaRun> earlier = registry.schemaRuns().find(runKey()).filter(_ -> targetExists);
        Optional<ReplaceGuard> guard = Optional.of(mode).filter(CloneMode.REPLACE::equals).map(_ -> guard(targetExists, earlier));
        Optional<SchemaRun> unfinished = earlier
                .filter(run -> mode == CloneMode.CREATE || run.startedAt().plus(RESUMABLE).isAfter(Instant.now()))
                .filter(_ -> tables.stream().anyMatch(name -> holdsEarlierWork(name, guard)));
        SchemaRun run = unfinished.orElseGet(() ->
                new SchemaRun(request.timestamp().orElseGet(() -> present(tables)), Instant.now().truncatedTo(ChronoUnit.MILLIS)));

        Problems refusals = new Problems();
        Map<CloneRequest, DeltaMaker> clones = new LinkedHashMap<>();
        for (SchemaTableName name : tables) {
            CloneTarget target = new CloneTarget(to, targetName(name), externalFolder.map(folder -> folder.child(folderName(name))));
            CloneRequest clone = CloneRequest.of(target, request.options(), table -> guard.map(found -> found.mayReplace(table))
                    .orElse(true));
            refusals.attempt(name, () -> asOf(name, target, run.asOf())
                    .filter(maker -> unfinished.isEmpty() || !isDone(maker.origin(), target, run))
                    .ifPresent(maker -> {
                        check(maker, clone, targetExists);
                        clones.put(clone, maker);
                    }));
        }
        ViewCopies views = new ViewCopies(call, from, request, relations.keySet());
        Sets.difference(selected, Set.copyOf(tables)).stream().sorted(comparing(SchemaTableName::getTableName))
                .forEach(name -> refusals.attempt(name, () -> {
                    if (!views.plan(name, earlier.isPresent())) {
                        leftOut.put(name, "It is neither a Delta table nor a Trino view. A Parquet or Iceberg table can be cloned on its own");
                    }
                }));
        refusals.throwIfAny("Nothing was cloned. Mend these, or leave them out with exclude:", true);

        if (!targetExists) {
            registry.schemaBaselines().delete(baselineKey());
            to.tables().createSchema(session, request.target(), schemaLocation, new TrinoPrincipal(PrincipalType.USER, session.getUser()));
        }
        guard.ifPresent(found -> registry.schemaBaselines().put(baselineKey(), found.baseline()));
        registry.schemaRuns().put(runKey(), run);
        carryOut(clones, views, run);
        forget(run, () -> {
            guard.ifPresent(_ -> registry.schemaBaselines().delete(baselineKey()));
            registry.schemaRuns().delete(runKey());
        });
    }

    /**
     * @return whether the target exists
     */
    private boolean checkSchemas()
    {
        from.checkSchemaExists(session, request.source());
        if (!acrossCatalogs && request.source().equals(request.target())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                    "Arguments source and target both name schema %s. Give target another, like 'dev'"
                            .formatted(request.source()));
        }
        to.tables().checkNewName(request.target());
        boolean targetExists = to.tables().schemaExists(session, request.target());
        if (!targetExists && !acrossCatalogs) {
            call.rights().checkCanCreateSchema(request.target(), request.location());
        }
        request.location().ifPresent(location -> to.checkSchemaLocation(session, location));
        return targetExists;
    }

    private void carryOut(Map<CloneRequest, DeltaMaker> clones, ViewCopies views, SchemaRun run)
    {
        leftOut.forEach((name, reason) -> track(name, operation -> operation.skip(reason)));
        Problems failures = new Problems();
        List<Future<?>> work = new ArrayList<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(from.config().getTableConcurrency(), daemonThreadsNamed("delta-clone-schema-%s"))) {
            clones.forEach((clone, maker) -> work.add(threads.submit(() -> {
                call.checkCancelled().run();
                SchemaTableName name = maker.origin().name().orElseThrow();
                failures.attempt(name, () -> track(name, operation -> tools.cloner().run(call, maker, clone, operation)));
            })));
        }
        work.forEach(MoreFutures::getFutureValue);
        views.create(failures);
        if (request.prune()) {
            to.tables().listDeltaTables(session, request.target()).forEach(name -> failures.attempt(name, () -> prune(name)));
        }
        failures.throwIfAny("All else was cloned as of %s%s. The same statement will finish these at that instant:"
                .formatted(run.asOf(), leftOut.isEmpty() ? "" : ", leaving out " + Joiner.on(", ").join(leftOut.keySet())), false);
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

    // A run that release 0.1.0 began has left only its time.
    private ReplaceGuard guard(boolean targetExists, Optional<SchemaRun> earlier)
    {
        SchemaBaseline baseline = to.registry(session).schemaBaselines().find(baselineKey()).filter(_ -> targetExists).orElseGet(() -> {
            List<SchemaTableName> targets = targetExists ? to.tables().listDeltaTables(session, request.target()) : List.of();
            return ReplaceGuard.observe(session, to, targets, earlier.map(SchemaRun::startedAt));
        });
        return new ReplaceGuard(baseline, to);
    }

    // The old instant is worth keeping only for the sake of tables that were cloned at it.
    private boolean holdsEarlierWork(SchemaTableName source, Optional<ReplaceGuard> guard)
    {
        return target(targetName(source))
                .filter(table -> guard.filter(found -> found.knows(table)).isPresent()
                        || table.lineage().flatMap(Lineage::sourceName).equals(Optional.of(source)))
                .isPresent();
    }

    // The store's clock may be ahead of ours, and a commit that has already happened must not count as future.
    private Instant present(List<SchemaTableName> tables)
    {
        List<Instant> times = new ArrayList<>(List.of(Instant.now()));
        Problems reportedLater = new Problems();
        tables.forEach(name -> reportedLater.attempt(name, () -> times.add(from.open(session, name).snapshot().timestamp())));
        return Collections.max(times);
    }

    private Optional<DeltaMaker> asOf(SchemaTableName name, CloneTarget target, Instant instant)
    {
        call.checkCancelled().run();
        DeltaMaker latest = tools.makers().open(call, SourceReference.of(name, AsOf.LATEST), target);
        Snapshot snapshot = latest.source().snapshot().orElseThrow();
        if (!snapshot.timestamp().isAfter(instant)) {
            return Optional.of(latest);
        }
        DeltaLog log = snapshot.log();
        if (log.findAtTimestamp(instant).isEmpty() && log.earliestVersion() == 0) {
            leftOut.put(name, "It was created after " + instant);
            return Optional.empty();
        }
        return Optional.of(tools.makers().open(call, SourceReference.of(name, AsOf.ofTimestamp(instant)), target));
    }

    private boolean isDone(Origin source, CloneTarget target, SchemaRun run)
    {
        Optional<Lineage> lineage = target(target.name()).flatMap(OpenTable::lineage)
                .filter(found -> found.sourceTableId().equals(source.tableId()));
        return switch (mode) {
            case CREATE -> lineage.filter(found -> !found.createdAt().isBefore(run.startedAt())).isPresent();
            // One that was refreshed on its own since must not go back
            case REFRESH -> lineage.filter(found -> found.sourceVersion() > source.version()).isPresent();
            case IF_NOT_EXISTS, REPLACE -> false;
        };
    }

    private void check(DeltaMaker maker, CloneRequest clone, boolean schemaExists)
    {
        if (schemaExists) {
            tools.cloner().check(call, maker, clone);
            return;
        }
        if (!acrossCatalogs) {
            call.rights().forPlainTable().checkCanCreate(clone.target().name(), clone.target().location());
        }
        to.tables().checkNewName(clone.target().name());
        CloneDefinition.derive(maker.source().table(), Optional.empty(), maker.origin().tableId(), request.options().properties());
    }

    private void prune(SchemaTableName name)
    {
        OpenDeltaTable clone = to.open(session, name);
        if (isOrphan(clone)) {
            if (!acrossCatalogs) {
                call.rights().checkCanDrop(name);
            }
            tools.drops().drop(call, to, clone, "prune", this::isOrphan);
        }
    }

    // Only what this statement would have made: a backup under another name, or of another depth, may be the last copy.
    private boolean isOrphan(OpenTable table)
    {
        Snapshot clone = ((OpenDeltaTable) table).snapshot();
        SchemaTableName source = new SchemaTableName(request.source(), table.name().getTableName());
        return request.selected().test(source.getTableName()) && !clone.definition().isReadOnly() && table.lineage()
                .filter(lineage -> lineage.sourceCatalog().orElse(to.name()).equals(from.name()))
                // A table that follows its own descendant was an original once
                .filter(lineage -> !lineage.ancestors().contains(table.tableId()))
                .filter(lineage -> !acrossCatalogs || lineage.createdBy().equals(session.getUser()))
                .filter(lineage -> lineage.sourceName().equals(Optional.of(source))
                        && lineage.kind().depth().equals(request.options().kind().depth()))
                .filter(lineage -> !from.tables().exists(session, source) && OwnChanges.since(clone, lineage.baseVersion()).isEmpty())
                .isPresent();
    }

    private Optional<OpenDeltaTable> target(SchemaTableName name)
    {
        return Optional.of(name).filter(_ -> to.tables().isDeltaTable(session, name))
                .flatMap(_ -> to.tables().findTable(session, name))
                .flatMap(table -> to.tables().log(session, table).findLatest().map(snapshot -> new OpenDeltaTable(table, snapshot)));
    }

    private String runKey()
    {
        String arguments = List.of(request.options(), request.timestamp(), request.location()).toString();
        return Keys.of(from.name(), request.source(), to.name(), request.target(), session.getUser(), request.selection(), arguments);
    }

    // A second try often has other arguments, such as an exclude for the table that failed.
    private String baselineKey()
    {
        return Keys.of(from.name(), request.source(), to.name(), request.target());
    }

    private SchemaTableName targetName(SchemaTableName source)
    {
        return new SchemaTableName(request.target(), source.getTableName());
    }

    private static String folderName(SchemaTableName table)
    {
        return UriCodec.encode(table.getTableName()).replace("/", "%2F").replace(".", "%2E");
    }

    private void track(SchemaTableName name, Consumer<Operation> work)
    {
        tools.operations().track(session, call.checkCancelled(), OPERATION, from.qualify(name), to.qualify(targetName(name)), work);
    }
}
