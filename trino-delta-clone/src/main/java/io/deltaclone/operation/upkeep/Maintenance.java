package io.deltaclone.operation.upkeep;

import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.FolderUsers;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.iceberg.SourceGuards;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.operation.health.CloneHealth;
import io.deltaclone.operation.health.Looks;
import io.deltaclone.operation.health.SourceStates;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.drop.AbandonedCreations;
import io.deltaclone.protect.drop.Drops;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.BranchEntry;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.protect.entry.SchemaChanges;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.protect.registry.EntryFolder;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.plugin.base.security.AllowAllAccessControl;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Comparator.comparing;

/**
 * The daily upkeep of clones, as far as the caller's rights go. Each step goes on past a failure, and the statement names them all at the
 * end.
 */
public final class Maintenance
{
    public static final String OPERATION = "maintain_clones";

    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final AutomaticDrops drops;
    private final Detacher detacher;
    private final SourceStates sources;
    private final Vacuum vacuum;
    private final Operations operations;

    @Inject
    Maintenance(
            CloneCatalog catalog,
            CatalogDirectory directory,
            AutomaticDrops drops,
            Detacher detacher,
            SourceStates sources,
            Vacuum vacuum,
            Operations operations)
    {
        this.catalog = catalog;
        this.directory = directory;
        this.drops = drops;
        this.detacher = detacher;
        this.sources = sources;
        this.vacuum = vacuum;
        this.operations = operations;
    }

    /**
     * @param keepers this catalog, those that are attached to it, or all of them
     */
    public void run(Call call, List<CloneCatalog> keepers, Optional<String> schema)
    {
        ConnectorSession session = call.session();
        // Asked first, since the run may take the last that is left of the schema
        if (schema.isPresent() && !isKnown(session, keepers, schema.get())) {
            throw new TrinoException(SCHEMA_NOT_FOUND, ("Schema %s does not exist in catalog %s, and has left nothing to maintain. "
                    + "Check the name, or leave schema_name out").formatted(schema.get(), keepers.getFirst().name()));
        }
        String subject = keepers.getFirst().name() + schema.map(name -> "." + name).orElse("");
        Predicate<String> inSchema = name -> schema.map(name::equals).orElse(true);
        operations.listingFailure(session, OPERATION, subject, subject, () -> runIn(keepers, call, inSchema, false));
    }

    /**
     * With no user whose rights could be asked. So the only tables that it drops are clones whose expiry has been approved.
     */
    public void runUnattended(ConnectorSession session, Runnable checkCancelled)
    {
        Call call = new Call(session, new CloneRights(new AllowAllAccessControl()), checkCancelled);
        operations.complete(operations.startOnMany(session, checkCancelled, OPERATION, catalog.name(), catalog.name()), () ->
                runIn(catalog.group(), call, _ -> true, true));
    }

    // The host comes last, since an attached catalog's clones may hold back the files of its dropped tables.
    private Problems runIn(List<CloneCatalog> keepers, Call call, Predicate<String> inSchema, boolean unattended)
    {
        Problems problems = new Problems();
        keepers.reversed().forEach(keeper -> new Run(keeper, call.in(keeper), inSchema, unattended, problems).run());
        problems.throwIfAny("maintain_clones did all but the following:", false);
        return problems;
    }

    // The other catalogs come last, since one of them may be down.
    private boolean isKnown(ConnectorSession session, List<CloneCatalog> keepers, String schema)
    {
        Predicate<CloneCatalog> hasIt = keeper -> keeper.tables().schemaExists(session, schema);
        return hasIt.test(keepers.getFirst()) || hasLeftWork(session, schema) || keepers.stream().skip(1).anyMatch(hasIt);
    }

    // Whether the registry still speaks of a schema that has been dropped.
    private boolean hasLeftWork(ConnectorSession session, String schema)
    {
        Registry registry = catalog.registry(session);
        try {
            Stream<TableName> tables = Streams.concat(
                    registry.branches().all().startingWith("").values().stream().map(BranchEntry::table),
                    registry.clones().all(failure -> {
                        throw failure;
                    }).stream().flatMap(clone -> clone.names().stream()),
                    registry.attempts().startingWith("").values().stream().map(Attempt::target),
                    registry.dropped().startingWith("").values().stream().map(DroppedTable::name),
                    registry.pins().startingWith("").values().stream().map(SnapshotPin::cloneName));
            return tables.anyMatch(name -> name.schema().equals(schema)) || registry.clonedSchemas().stream()
                    .flatMap(record -> record.read().origin().stream())
                    .anyMatch(origin -> origin.schema().equals(schema));
        }
        catch (TrinoException _) {
            // The run does what it can, and names the failure
            return true;
        }
    }

    private final class Run
    {
        private final CloneCatalog catalog;
        private final Call call;
        private final ConnectorSession session;
        private final Predicate<String> inSchema;
        private final boolean unattended;
        private final Registry registry;
        private final FolderUsers users;
        private final ClaimUpkeep claims;
        private final Problems problems;

        Run(CloneCatalog catalog, Call call, Predicate<String> inSchema, boolean unattended, Problems problems)
        {
            this.catalog = catalog;
            this.problems = problems;
            this.call = call;
            this.session = call.session();
            this.inSchema = inSchema;
            this.unattended = unattended;
            this.registry = catalog.registry(session);
            this.users = catalog.folderUsers(session);
            this.claims = new ClaimUpkeep(session, catalog, users);
        }

        // In this order: each step may take back a claim that keeps a later one from deleting.
        void run()
        {
            onRegistry(() -> claims.convertFormatOne(problems));
            forEach("branch", registry.branches().all(), (_, branch) -> {
                if (branch.table().catalog().equals(catalog.name()) && inSchema.test(branch.table().schema())) {
                    new BranchUpkeep(call, catalog, users, !unattended).maintain(branch);
                }
            });
            finishIdleClones().forEach(clone -> step(clone.location(), () -> maintain(clone)));
            onRegistry(() -> registry.clonedSchemas().forEach(schema ->
                    step("cloned schema", () -> new SchemaExpiry(call, catalog, drops, !unattended).maintain(schema, inSchema))));
            onRegistry(() -> Stream.of(registry.schemaChanges(), registry.reviewedPlans())
                    .forEach(entries -> entries.deleteOlderThan(Instant.now().minus(SchemaChanges.KEPT))));
            onRegistry(() -> Lease.deleteDamaged(registry.attempts()));
            forEach("unfinished job", registry.attempts(), this::clearIfAbandoned);
            List<DroppedTable> dropped = new ArrayList<>();
            forEach("dropped table", registry.dropped(), (_, table) -> dropped.add(table));
            dropped.stream()
                    .filter(this::isOursToFinish)
                    .sorted(comparing(DroppedTable::state))
                    .forEach(table -> step(table.name(), () -> new Drops(session, catalog, call.checkCancelled()).finish(table, users)));
            forEach("pinned snapshot", registry.pins(), (_, pin) -> {
                if (mayDrop(pin.cloneName())) {
                    new SnapshotPins(session, catalog).releaseIfUnneeded(pin);
                }
            });
            onRegistry(() -> catalog.registries().checkPeers(session.getIdentity()));
            onRegistry(() -> Lease.deleteLapsed(registry.markers()));
            onRegistry(() -> registry.deleteTaskReports(Instant.now().minus(Drops.GRACE)));
            onRegistry(() -> TableFolders.deleteStagedFiles(registry.storage(), registry.folder()));
        }

        // What concerns no one table is left to the host.
        private void onRegistry(Runnable work)
        {
            if (!catalog.isAttached()) {
                problems.attempt("registry", work);
            }
        }

        // Most clones need nothing. That is found out for several at a time, with one look at each source. The others are returned, to
        // be maintained in turn from new looks, so no table is changed on the strength of what was seen here.
        private List<CloneRecord> finishIdleClones()
        {
            TableWork work = TableWork.of(call, catalog);
            List<CloneRecord> clones = work.flatMap(registry.clones().list(), listed -> {
                try {
                    return listed.read().stream();
                }
                catch (TrinoException e) {
                    problems.add("registry", e);
                    return Stream.empty();
                }
            });
            Looks looks = new Looks();
            Set<CloneRecord> busy = ConcurrentHashMap.newKeySet();
            // By source, since only so many looks fit on the heap
            work.forEach(clones.stream().filter(this::isInSchema).sorted(comparing(CloneRecord::source)).toList(), clone -> {
                if (!finishIfIdle(clone, looks)) {
                    busy.add(clone);
                }
            });
            return clones.stream().filter(busy::contains).toList();
        }

        private boolean isInSchema(CloneRecord clone)
        {
            return clone.names().isEmpty()
                    ? !catalog.isAttached()
                    : clone.names().stream().filter(catalog::keeps).map(TableName::schema).anyMatch(inSchema);
        }

        private boolean finishIfIdle(CloneRecord known, Looks looks)
        {
            try {
                List<SchemaTableName> names = catalog.namesOf(session, known, inSchema);
                if (known.format() != SourceFormat.DELTA || names.isEmpty()) {
                    return false;
                }
                List<SchemaTableName> ours = namesToMaintain(names);
                boolean idle = ours.stream()
                        .allMatch(name -> open(name, known.location()).filter(clone -> isIdle(clone, known, looks)).isPresent());
                if (idle && ours.stream().anyMatch(this::mayRewrite)) {
                    deleteStagedCommits(known);
                }
                return idle;
            }
            catch (TrinoException _) {
                // Its turn will tell whether the failure lasts, and name it
                return false;
            }
        }

        private boolean isIdle(OpenTable clone, CloneRecord known, Looks looks)
        {
            return clone instanceof OpenDeltaTable delta
                    && !AutomaticDrops.hasExpired(clone)
                    && claims.isInStep(clone, known)
                    && (!mayRewrite(clone.name()) || known.loans().isEmpty()
                    || !hasFilesToRescue(delta, known, looks) || expiresInTime(clone, known, looks));
        }

        private List<SchemaTableName> namesToMaintain(List<SchemaTableName> names)
        {
            return call.rights().visible(names).stream().filter(name -> mayDrop(catalog.qualify(name)) || mayRewrite(name)).toList();
        }

        private boolean hasFilesToRescue(OpenDeltaTable clone, CloneRecord known, Looks looks)
        {
            CloneHealth health = sources.health(session, clone, Optional.of(known), looks);
            // The same pass as for its claims, so a small log is in the cache by now
            try (Stream<FileAction> needed = CloneRecord.neededFiles(clone.snapshot(), Optional.of(known))) {
                return needed.filter(AddFile.class::isInstance)
                        .flatMap(add -> add.storedFiles(clone.root()).stream())
                        .anyMatch(file -> Lenders.isBorrowed(clone.root(), file) && health.canBeRescued(file));
            }
        }

        // A publish writes to the clone's log after its job has ended, so no attempt leads there.
        private void deleteStagedCommits(CloneRecord clone)
        {
            TableFolders.deleteStagedFiles(registry.storage(), TableFolders.logFolder(clone.location()));
        }

        private void maintain(CloneRecord known)
        {
            List<SchemaTableName> names = catalog.namesOf(session, known, inSchema);
            if (names.isEmpty() && (known.names().isEmpty() || known.names().stream().anyMatch(this::mayDrop))) {
                claims.forgetIfGone(known);
            }
            for (SchemaTableName name : namesToMaintain(names)) {
                problems.attempt(name, () -> open(name, known.location()).ifPresent(clone -> maintain(clone, known)));
            }
        }

        private void maintain(OpenTable clone, CloneRecord known)
        {
            boolean mayDrop = mayDrop(catalog.qualify(clone.name()));
            boolean mayRewrite = mayRewrite(clone.name());
            if (mayDrop && isToGo(clone)) {
                // One that an Iceberg clone holds back may stay for long, and needs its upkeep like any other
                if (drops.drop(call, catalog, clone, DropCause.CLONE_EXPIRY, this::isToGo)
                        || !AutomaticDrops.hasIcebergBorrower(session, catalog, clone)) {
                    return;
                }
            }
            else if (mayDrop && unattended && AutomaticDrops.hasExpired(clone)) {
                operations.track(session, call.checkCancelled(), "expire", known.source(), catalog.qualify(clone.name()), operation ->
                        operation.skip("Whoever set its expiry is not known to have had the right to drop it. Call maintain_clones"));
            }
            claims.reconcile(clone, known);
            if (mayRewrite) {
                deleteStagedCommits(known);
            }
            if (mayDrop && clone instanceof OpenIcebergTable iceberg) {
                restoreGuards(iceberg);
            }
            if (mayRewrite && clone instanceof OpenDeltaTable delta && !known.loans().isEmpty()
                    && !expiresInTime(clone, known, new Looks())) {
                operations.track(session, call.checkCancelled(), "rescue", known.source(), catalog.qualify(clone.name()), operation -> {
                    if (detacher.detach(session, delta.table(), Detacher.Scope.AT_RISK, Instant.now(), operation).files() == 0) {
                        operation.skip("No file is at risk that could be copied");
                    }
                });
            }
        }

        private boolean isToGo(OpenTable clone)
        {
            return AutomaticDrops.hasExpired(clone) && (!unattended || Lineage.isExpiryApproved(clone.properties()));
        }

        // Copies are wasted on a clone that goes before any of its files can. If it holds rows of its own, it could be undropped later.
        private boolean expiresInTime(OpenTable clone, CloneRecord known, Looks looks)
        {
            return clone.expiry()
                    .filter(expiry -> expiry.isAfter(Instant.now()) && !AutomaticDrops.hasTakenSourceName(clone))
                    .filter(_ -> !unattended || Lineage.isExpiryApproved(clone.properties()))
                    .map(expiry -> TableFolders.holdsData(clone.storage(), clone.root()) ? expiry.plus(Drops.GRACE) : expiry)
                    .filter(end -> sources.report(session, clone, known, looks).safeUntil().filter(end::isBefore).isPresent())
                    .isPresent();
        }

        private static void restoreGuards(OpenIcebergTable clone)
        {
            if (!SourceGuards.restored(clone.table()).map(clone.committer()::commit).orElse(true)) {
                throw new TrinoException(TRANSACTION_CONFLICT, ("%s was changed while its source's files were being guarded again. "
                        + "Call maintain_clones once more before you drop it").formatted(clone.name()));
            }
        }

        private void clearIfAbandoned(String key, Attempt attempt)
        {
            TableName name = attempt.target();
            if (attempt.isLive() || !name.catalog().equals(catalog.name()) || !inSchema.test(name.schema())) {
                return;
            }
            if (attempt.isCreation()) {
                if (attempt.user().equals(session.getUser()) || mayDrop(name)) {
                    new AbandonedCreations(session, catalog, call.checkCancelled()).clear(key, attempt, users, false);
                }
            }
            else if (mayRewrite(name.inCatalog())) {
                attempt.startedAt().ifPresent(start -> deleteUncommittedCopies(attempt, start));
                TableFolders.deleteStagedFiles(registry.storage(), attempt.location());
                registry.attempts().delete(key);
            }
        }

        private void deleteUncommittedCopies(Attempt attempt, Instant start)
        {
            TableName name = attempt.target();
            CatalogTable entry = new CatalogTable(name.inCatalog(), attempt.location(), attempt.managed());
            Optional<OpenDeltaTable> table = registry.log(attempt.location()).findLatest()
                    .filter(snapshot -> snapshot.tableId().equals(attempt.tableId()))
                    // Its catalog's own vacuum takes them
                    .filter(snapshot -> !CatalogRules.of(snapshot.definition()).isManaged())
                    .map(snapshot -> new OpenDeltaTable(entry, snapshot));
            // Where a borrowed file has been lost since, a copy that was never committed may be the only one
            table.filter(found -> sources.health(session, found, registry.clones().find(found.root())).report()
                            .status() != CloneHealth.Status.BROKEN)
                    .map(found -> found.snapshot().log())
                    .ifPresent(log -> operations.track(session, call.checkCancelled(), "abandon", name, name, operation ->
                            vacuum.deleteCopies(session.getIdentity(), log, start, operation)));
        }

        // A catalog that runs beside this one knows better what has become of its own tables.
        private boolean isOursToFinish(DroppedTable table)
        {
            String owner = table.name().catalog();
            boolean standsIn = !unattended && (table.state() == DroppedTable.State.LISTED || directory.find(owner).isEmpty());
            return mayDrop(table.name()) && (owner.equals(catalog.name()) || standsIn);
        }

        private Optional<OpenTable> open(SchemaTableName name, StoragePath folder)
        {
            return catalog.tables().findOpen(session, name).filter(table -> table.root().equals(folder));
        }

        private boolean mayDrop(TableName name)
        {
            return catalog.keeps(name) && inSchema.test(name.schema())
                    && CloneRights.allowed(() -> call.rights().checkCanDrop(name.inCatalog()));
        }

        private boolean mayRewrite(SchemaTableName name)
        {
            return CloneRights.allowed(() -> call.rights().checkCanRewrite(name));
        }

        private <T> void forEach(String subject, EntryFolder<T> entries, BiConsumer<String, T> work)
        {
            problems.attempt("registry", () -> entries.keys()
                    .forEach(key -> step(subject, () -> entries.find(key).ifPresent(entry -> work.accept(key, entry)))));
        }

        private void step(Object subject, Runnable work)
        {
            call.checkCancelled().run();
            problems.attempt(subject, work);
        }
    }
}
