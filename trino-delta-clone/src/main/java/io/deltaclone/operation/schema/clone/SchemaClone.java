package io.deltaclone.operation.schema.clone;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.error.Failures;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneRequest;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.delta.DeltaMaker;
import io.deltaclone.operation.lineage.SchemaManifests;
import io.deltaclone.operation.merge.NetChanges;
import io.deltaclone.operation.schema.base.Bases;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.base.ViewReferences;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.operation.schema.edit.SchemaEditor;
import io.deltaclone.operation.schema.edit.SchemaJournal;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.entry.SchemaChanges;
import io.deltaclone.protect.entry.SchemaRun;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.PrincipalType;
import io.trino.spi.security.TrinoPrincipal;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

/**
 * One pair of schemas in a {@code clone_schema}. It must be closed.
 */
final class SchemaClone
        implements AutoCloseable
{
    private final SchemaCloner tools;
    private final Call call;
    private final Call checking;
    private final ConnectorSession session;
    private final SchemaCloneRequest request;
    private final SchemaPair pair;
    private final Survey found;
    private final OriginRecorder recorder;
    private final Bases bases;
    private final TableClones tables;
    private final ViewCopies views;
    private final Map<String, String> leftOut = new ConcurrentSkipListMap<>();
    private final Map<String, TableClones.Planned> clones = new ConcurrentSkipListMap<>();
    private final Map<String, Consumer<Operation>> upToDate = new ConcurrentSkipListMap<>();
    private final Map<String, ViewCopies.Planned> copies = new TreeMap<>();
    private final Map<String, ClonedSchema.Base> newBases = new ConcurrentHashMap<>();

    /**
     * @param externalFolder where the clones are to lie, if not in the schema's own folder
     * @param visible the source's names that the caller can see
     * @param tables the selected names that are to be cloned as tables
     */
    private record Survey(
            boolean targetExists,
            Optional<StoragePath> externalFolder,
            Set<SchemaTableName> visible,
            Set<SchemaTableName> selected,
            List<SchemaTableName> tables,
            EarlierRun earlier) {}

    static SchemaClone survey(SchemaCloner tools, Call call, SchemaCloneRequest request, SchemaPair pair, List<SchemaPair> all)
    {
        ConnectorSession session = call.session();
        TableCatalog from = pair.from().tables();
        TableCatalog to = pair.to().tables();
        to.checkNewName(pair.target());
        boolean targetExists = to.schemaExists(session, pair.target());
        if (!targetExists && !pair.crossesCatalogs()) {
            call.rights().checkCanCreateSchema(pair.target(), pair.location());
        }
        pair.location().ifPresent(location -> pair.to().checkSchemaLocation(session, location));
        Set<SchemaTableName> relations = from.listRelations(session, pair.source()).keySet();
        Set<SchemaTableName> visible = call.rights().visible(relations);
        Set<SchemaTableName> selected = Set.copyOf(Sets.filter(visible, name -> request.selects(pair.from().qualify(name))));
        Set<SchemaTableName> tables = new ConcurrentSkipListSet<>(comparing(SchemaTableName::getTableName));
        TableWork.of(call, pair.from()).forEach(selected, name -> {
            if (from.isDeltaTable(session, name) || (request.otherFormats() && from.isOtherFormat(session, name))) {
                tables.add(name);
            }
        });
        Survey survey = new Survey(
                targetExists,
                pair.location().filter(folder -> targetExists && !to.schemaLocation(session, pair.target()).equals(Optional.of(folder))),
                visible,
                selected,
                List.copyOf(tables),
                EarlierRun.find(session, request, pair, targetExists));
        ClonedSchema known = targetExists ? pair.to().schemaRecord(session, pair.target()).read() : ClonedSchema.merge(List.of());
        Map<String, String> targets = new HashMap<>();
        known.origin().filter(origin -> origin.comesFrom(pair.from().name(), pair.source()))
                .map(origin -> Maps.filterKeys(origin.companions(), clone -> to.schemaExists(session, clone)))
                .ifPresent(companions -> companions.forEach((clone, source) -> targets.put(source, clone)));
        all.forEach(other -> targets.put(other.source(), other.target()));
        ViewReferences references = new ViewReferences(
                pair.from().name(),
                pair.to().name(),
                targets,
                name -> relations.contains(name) || (from.schemaExists(session, name.getSchemaName()) && from.exists(session, name)));
        return new SchemaClone(tools, call, request, survey, new OriginRecorder(session, request, pair, all, known), references);
    }

    private SchemaClone(
            SchemaCloner tools,
            Call call,
            SchemaCloneRequest request,
            Survey found,
            OriginRecorder recorder,
            ViewReferences references)
    {
        this.tools = tools;
        this.call = call;
        this.session = call.session();
        this.request = request;
        this.pair = recorder.pair();
        this.found = found;
        this.recorder = recorder;
        SchemaJournal journal = new SchemaJournal(session, pair.from(), pair.source());
        this.bases = new Bases(recorder.known(), pair.from(), pair.source(), new NetChanges(call, tools.merger()), journal::isReverted);
        Overwrites overwrites = new Overwrites(call, request, pair, bases);
        this.checking = call.withNewMemo();
        this.tables = new TableClones(tools, checking, request, pair, overwrites);
        this.views = new ViewCopies(call, request, pair, references, overwrites);
    }

    boolean includesAnything()
    {
        Stream<SchemaTableName> prunable = request.prune() && found.targetExists() ? targetNames().map(pair::inSource) : Stream.empty();
        return Stream.concat(found.visible().stream(), prunable).map(pair.from()::qualify).anyMatch(request::includes);
    }

    /**
     * An earlier try whose instant is worth keeping, which it is only for the sake of tables that were cloned at it. A merge takes the
     * present, since a clone may have been published since.
     */
    Optional<SchemaRun> unfinishedRun()
    {
        return found.earlier().run()
                .filter(_ -> request.ownWork() != SchemaCloneRequest.OwnWork.MERGE)
                .filter(run -> request.mode() == CloneMode.CREATE || run.startedAt().plus(EarlierRun.RESUMABLE).isAfter(Instant.now()))
                .filter(_ -> found.tables().stream().map(SchemaTableName::getTableName).anyMatch(this::holdsEarlierWork));
    }

    private boolean holdsEarlierWork(String name)
    {
        return readableTarget(name).table()
                .filter(table -> found.earlier().guard().filter(guard -> guard.knows(table)).isPresent()
                        || pair.lineageOf(table, name).isPresent())
                .isPresent();
    }

    /**
     * One listing in place of a request for each source.
     */
    void listRecords()
    {
        Queue<StoragePath> folders = new ConcurrentLinkedQueue<>();
        Problems reportedLater = new Problems();
        TableWork.of(call, pair.from()).forEach(found.tables(), name ->
                reportedLater.attempt(name, () -> pair.from().tables().folderOf(session, name).ifPresent(folders::add)));
        reportedLater.attempt(pair.source(), () -> pair.from().registry(session).with(checking.memo()).clones().listAhead(folders));
    }

    Stream<Instant> latestCommitTimes()
    {
        Queue<Instant> times = new ConcurrentLinkedQueue<>();
        Problems reportedLater = new Problems();
        TableWork.of(call, pair.from()).forEach(found.tables(), name ->
                reportedLater.attempt(name, () -> tables.openAhead(cloneTarget(name.getTableName())).ifPresent(times::add)));
        return times.stream();
    }

    /**
     * Makes {@link #check} open the sources again, rather than take them as {@link #latestCommitTimes} found them.
     */
    void forgetSources()
    {
        tables.forgetOpenedAhead();
    }

    /**
     * Writes nothing.
     */
    void check(SchemaRun run, boolean resuming, Problems refusals)
    {
        TableWork.of(call, pair.from()).forEach(found.tables(), name ->
                refusals.attempt(name, () -> checkTable(name.getTableName(), run, resuming)));
        for (SchemaTableName source : Sets.difference(found.selected(), Set.copyOf(found.tables()))) {
            String name = source.getTableName();
            refusals.attempt(source, () -> pair.from().views().findView(session, source).ifPresentOrElse(
                    view -> copies.put(
                            name,
                            views.plan(name, view, target(name), found.earlier().run().isPresent(), found.earlier()::mayReplace)),
                    () -> leftOut.put(
                            name,
                            "It is neither a Delta table nor a Trino view. other_formats => true takes Hive and Iceberg tables")));
        }
    }

    private CloneTarget cloneTarget(String name)
    {
        Optional<StoragePath> location = found.externalFolder().map(folder -> folder.child(SchemaPair.folderName(name)));
        return new CloneTarget(pair.to(), pair.inTarget(name), location);
    }

    private void checkTable(String name, SchemaRun run, boolean resuming)
    {
        CloneTarget target = cloneTarget(name);
        Optional<DeltaMaker> maker = tables.open(target, run.asOf());
        if (maker.isEmpty()) {
            leftOut.put(name, "It was created after " + run.asOf());
            return;
        }
        Relation present = readableTarget(name);
        if (resuming && present.table().filter(table -> isDone(table, maker.get().origin(), run)).isPresent()) {
            noteBase(name, present);
            return;
        }
        CloneRequest plain = CloneRequest.of(target, request.options(), found.earlier()::mayReplace);
        tables.plan(maker.get(), plain, present, recorder.timeLeft()).ifPresent(clone -> {
            TableVersion source = maker.get().source().table();
            if (tables.check(clone, source, present, found.targetExists())) {
                clones.put(name, clone);
                return;
            }
            noteBase(name, present);
            upToDate.put(name, operation -> {
                operation.sourceVersion(source.version());
                operation.expect(FileTotals.NONE);
                operation.targetVersion(clone.formerVersion());
            });
        });
    }

    private boolean isDone(OpenDeltaTable table, Origin source, SchemaRun run)
    {
        Optional<Lineage> lineage = table.lineage().filter(made -> made.sourceTableId().equals(source.tableId()));
        return switch (request.mode()) {
            case CREATE -> lineage.filter(made -> !made.createdAt().isBefore(run.startedAt())).isPresent();
            // One that was refreshed on its own since must not go back
            case REFRESH -> source.format() == SourceFormat.DELTA
                    && lineage.filter(made -> made.sourceVersion() > source.version()).isPresent();
            case IF_NOT_EXISTS, REPLACE -> false;
        };
    }

    void begin(SchemaRun run)
    {
        if (!found.targetExists()) {
            found.earlier().forgetBaseline();
            TrinoPrincipal owner = new TrinoPrincipal(PrincipalType.USER, session.getUser());
            pair.to().tables().createSchema(session, pair.target(), pair.location(), owner);
            new SchemaJournal(session, pair.to(), pair.target()).announceCreation();
        }
        found.earlier().record(run);
        recorder.recordOrigin(!found.targetExists());
    }

    void carryOut(Problems failures)
    {
        SchemaEditor editor = tools.editors().create(call, pair.to(), pair.target(), SchemaCloner.OPERATION);
        editor.journal().announce(Stream.concat(
                clones.values().stream().flatMap(clone -> clone.viewDrop().stream()),
                copies.values().stream().flatMap(copy -> copy.edits().stream())).toList());
        Queue<SchemaChanges.Name> committed = new ConcurrentLinkedQueue<>();
        leftOut.forEach((name, reason) -> track(name, operation -> operation.skip(reason)));
        upToDate.forEach(this::track);
        Call creating = call.withNewMemo();
        TableWork.of(call, pair.from()).forEach(clones.values(), clone -> failures.attempt(pair.inSource(clone.name()), () ->
                // A table that is there may be purged and dropped before its turn, so the marks of its name are read only then
                make(clone.formerVersion() < 0 ? creating : call, clone).ifPresent(folder -> committed.add(new SchemaChanges.Name(
                        clone.name(),
                        folder,
                        SchemaChanges.Effect.CHANGED,
                        clone.formerVersion(),
                        bases.of(clone.name()))))));
        Failures.tolerate("journal the commits in", pair.target(), () -> editor.journal().note(List.copyOf(committed)));
        copies.forEach((name, copy) -> failures.attempt(pair.inTarget(name), () -> {
            copy.edits().forEach(editor::apply);
            copy.base().ifPresent(base -> newBases.put(name, base.in(ClonedSchema.State.CLONED)));
        }));
        failures.attempt(pair.target(), () -> recorder.recordBases(newBases, !found.targetExists()));
        if (request.prune()) {
            prune(editor, failures);
        }
        if (request.options().kind() == CloneKind.DEEP) {
            Set<String> copied = Maps.filterValues(copies, copy -> copy.base().isPresent()).keySet();
            failures.attempt(pair.target(), () -> found.externalFolder().or(() -> pair.to().tables().schemaLocation(session, pair.target()))
                    .ifPresent(folder -> new SchemaManifests(session, pair.to(), folder).update(pair.target(), copied)));
        }
    }

    /**
     * Plans the table once more, since the target may have been written to, purged or dropped while the other tables were checked
     * and copied.
     *
     * @return the table's folder, if it has gained a version
     */
    private Optional<StoragePath> make(Call planning, TableClones.Planned clone)
    {
        String name = clone.name();
        AtomicReference<Optional<CloneDecision<OpenDeltaTable>>> done = new AtomicReference<>(Optional.empty());
        track(name, operation -> done.set(tools.cloner().run(planning, clone.maker(), clone.request(), operation)));
        // Only of a new table does the decision tell all that its log would
        Optional<CloneDecision<OpenDeltaTable>> created = requireNonNull(done.get())
                .filter(decision -> decision.hasNewFolder() && clone.formerVersion() < 0);
        if (created.isPresent()) {
            noteBase(name, created.get().lineage());
            return Optional.of(created.get().table().location());
        }
        Relation now = target(name);
        noteBase(name, now);
        return now.table().filter(table -> table.version() > clone.formerVersion()).map(OpenDeltaTable::root);
    }

    private void prune(SchemaEditor editor, Problems failures)
    {
        List<Edit> drops = new ArrayList<>();
        Orphans orphans = new Orphans(call, request, pair, bases);
        targetNames().forEach(name -> failures.attempt(pair.inTarget(name), () -> orphans.find(name).ifPresent(drops::add)));
        editor.journal().announce(drops);
        drops.forEach(drop -> failures.attempt(drop.name(), () -> {
            if (drop instanceof Edit.View) {
                pair.to().schemaRecord(session, pair.target()).forget(List.of(drop.name().getTableName()));
            }
            editor.apply(drop);
        }));
    }

    private void noteBase(String name, Relation target)
    {
        target.table().flatMap(OpenDeltaTable::lineage).ifPresent(lineage -> noteBase(name, lineage));
    }

    private void noteBase(String name, Lineage lineage)
    {
        tables.baseOf(name, lineage).ifPresent(base -> newBases.put(name, base));
    }

    void forgetRun(boolean isComplete)
    {
        found.earlier().forget(isComplete);
    }

    Stream<SchemaTableName> leftOut()
    {
        return leftOut.keySet().stream().map(pair::inSource);
    }

    private Stream<String> targetNames()
    {
        return pair.to().tables().listRelations(session, pair.target()).keySet().stream().map(SchemaTableName::getTableName).sorted();
    }

    private Relation target(String name)
    {
        return found.targetExists() || clones.containsKey(name)
                ? Relation.of(session, pair.to(), pair.inTarget(name))
                : new Relation.Absent();
    }

    // What is wrong with a target is for its own clone to report, once that has checked the caller's rights.
    private Relation readableTarget(String name)
    {
        try {
            return target(name);
        }
        catch (TrinoException e) {
            if (e.getErrorCode().getType() == ErrorType.USER_ERROR) {
                return new Relation.Other();
            }
            throw e;
        }
    }

    private void track(String name, Consumer<Operation> work)
    {
        TableName source = pair.from().qualify(pair.inSource(name));
        tools.operations().track(
                session,
                call.checkCancelled(),
                SchemaCloner.OPERATION,
                source,
                pair.to().qualify(pair.inTarget(name)),
                work);
    }

    @Override
    public void close()
    {
        tables.close();
    }
}
