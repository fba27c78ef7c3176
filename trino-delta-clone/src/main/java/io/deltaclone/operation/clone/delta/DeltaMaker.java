package io.deltaclone.operation.clone.delta;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMaker;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.lineage.CloneBase;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.source.CloneFolder;
import io.deltaclone.operation.source.CloneSource;
import io.deltaclone.operation.source.ForeignVersion;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.operation.source.SourceCheck;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.operation.source.Sources;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.drop.Drops;
import io.deltaclone.storage.Together;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.deltaclone.table.schema.ColumnMapping;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_RETENTION_TOO_SHORT;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Locale.ENGLISH;

/**
 * Makes clones that are Delta tables, from a source of any format.
 */
public record DeltaMaker(Call call, CloneSource source, FileWork fileWork)
        implements CloneMaker<OpenDeltaTable>
{
    public record Opener(Sources sources, FileWork fileWork, Merger merger)
            implements CloneMaker.Factory
    {
        @Inject
        public Opener {}

        @Override
        public SourceFormat format()
        {
            return SourceFormat.DELTA;
        }

        @Override
        public DeltaMaker open(Call call, SourceReference source, CloneTarget target)
        {
            return new DeltaMaker(call, sources.open(call, source, () -> baseOf(call.session(), target)), fileWork);
        }

        @Override
        public MergingMaker openToMerge(Call call, SourceReference source, CloneTarget target, Winner winner)
        {
            return new MergingMaker(call, open(call, source, target), merger, winner);
        }

        // Whatever is wrong with the target is the planner's to report, once it has checked the caller's rights.
        private static Optional<Snapshot> baseOf(ConnectorSession session, CloneTarget target)
        {
            TableCatalog tables = target.catalog().tables();
            try {
                return tables.findTable(session, target.name())
                        .flatMap(table -> tables.log(session, table).findLatest())
                        .flatMap(clone -> Lineage.of(clone)
                                .map(lineage -> CloneBase.load(clone, lineage.baseVersion(), target.qualifiedName())));
            }
            catch (TrinoException _) {
                return Optional.empty();
            }
        }
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.DELTA;
    }

    @Override
    public Origin origin()
    {
        return source.origin();
    }

    @Override
    public LastingMarks marks()
    {
        return LastingMarks.of(source.table().definition());
    }

    @Override
    public OpenDeltaTable existing(CloneTarget target)
    {
        return target.catalog().open(call.session(), target.name());
    }

    @Override
    public Optional<OpenDeltaTable> committedIn(CloneCatalog catalog, CatalogTable table)
    {
        return catalog.tables().log(call.session(), table).findLatest().map(snapshot -> new OpenDeltaTable(table, snapshot));
    }

    @Override
    public long nextVersion(Optional<OpenDeltaTable> existing)
    {
        return existing.map(OpenDeltaTable::version).orElse(-1L) + 1;
    }

    @Override
    public Optional<String> ownChange(OpenDeltaTable clone, Lineage lineage)
    {
        clone.snapshot().checkRefreshable();
        if (isCopyOfSource(clone.snapshot(), lineage)) {
            return Optional.empty();
        }
        Optional<Publications> published = source.snapshot().map(latest -> Publications.of(clone.snapshot(), lineage, latest));
        return OwnChanges.since(clone.snapshot(), published.map(Publications::baseVersion).orElse(lineage.baseVersion()))
                .or(() -> published.flatMap(Publications::undoing));
    }

    // The clone's last commit gave it the files of the very version that has been opened, so nothing has been published since either.
    private boolean isCopyOfSource(Snapshot clone, Lineage lineage)
    {
        if (source.snapshot().isEmpty()
                || !origin().isSourceOf(lineage)
                || !lineage.sourceLocation().equals(origin().root())
                || lineage.sourceVersion() != origin().version()
                || lineage.baseVersion() != clone.version()
                || lineage.baseInSource()) {
            return false;
        }
        // A publish, a purge or a revert moves the base too, but never to version 0
        return clone.version() == 0 || call.memo().once(
                () -> clone.summary().filter(commit -> CloneCommits.isCopyOf(commit, lineage.sourceVersion())).isPresent(),
                "is a copy",
                clone.root(),
                clone.tableId(),
                clone.version());
    }

    @Override
    public boolean isUpToDate(CloneDecision<OpenDeltaTable> decision)
    {
        if (decision.mode() != CloneMode.REFRESH || !decision.named() || decision.isRestore()) {
            return false;
        }
        Snapshot clone = decision.existing().orElseThrow().snapshot();
        if (Lineage.of(clone).filter(lineage -> isCopyOfSource(clone, lineage)).isEmpty()) {
            return false;
        }
        // The kind and the filter are among the properties
        TableVersion table = cloned(decision).table();
        TableDefinition definition = define(decision, table, Map.of(), Optional.of(clone));
        return new DeltaClonePlan(decision, definition, source.table(), table, clone.log()).isDefinedAsPlanned(clone)
                // A source that was put back from a backup may have come to the same version by other commits
                && table.totals().equals(clone.totals());
    }

    @Override
    public Optional<String> changeSince(OpenDeltaTable table, long version)
    {
        return OwnChanges.since(table.snapshot(), version);
    }

    @Override
    public Function<Operation, Work> plan(CloneDecision<OpenDeltaTable> decision)
    {
        TableVersion table = cloned(decision).table();
        return plan(decision, table, Map.of(), operation -> {
            DeltaLog log = logOf(decision);
            if (table instanceof ForeignVersion foreign) {
                Optional<Snapshot> existing = decision.existing().map(OpenDeltaTable::snapshot);
                foreign.prepareFor(new CloneFolder(log.storage(), log.root(), existing, operation::checkCancelled));
            }
            return table;
        });
    }

    private CloneSource cloned(CloneDecision<OpenDeltaTable> decision)
    {
        return source.through(decision.lineage().filter());
    }

    /**
     * @param defined has the definition that the target is to take over
     * @param kept properties in place of those that the decision gives
     * @param prepare gives the version that the target is to equal, once files may be written
     */
    Function<Operation, Work> plan(
            CloneDecision<OpenDeltaTable> decision,
            TableVersion defined,
            Map<String, String> kept,
            Function<Operation, TableVersion> prepare)
    {
        Optional<Snapshot> existing = decision.existing().map(OpenDeltaTable::snapshot);
        if (decision.named() && decision.mode() == CloneMode.REFRESH) {
            existing.orElseThrow().checkRefreshable();
        }
        if (decision.named() && (decision.mode() == CloneMode.REPLACE || (decision.mode() == CloneMode.REFRESH && swapsRoles(decision)))) {
            existing.orElseThrow().checkWritable();
        }
        if (decision.named() && decision.mode() == CloneMode.REPLACE
                && existing.orElseThrow().definition().setting(TableSetting.APPEND_ONLY)) {
            throw new TrinoException(DELTA_CLONE_APPEND_ONLY, "Can't replace %s: it is append-only. Set delta.appendOnly to false first"
                    .formatted(decision.target().qualifiedName()));
        }
        TableDefinition definition = existing.map(table -> CatalogRules.of(table.definition()))
                .orElseGet(() -> decision.target().catalog().tables().rulesForNew(call.session(), decision.table()))
                .applyTo(define(decision, defined, kept, existing));
        if (decision.changesSource()) {
            checkKeepsHistory(decision, definition);
        }
        RowKey.checkIfGiven(decision.request().options().properties(), definition);
        existing.ifPresent(table -> checkMapping(decision, table.definition().mapping(), definition.mapping()));
        // A merge defines the target by something else than a version of the source
        Optional<HistoryPlan> history = source.snapshot()
                .filter(read -> decision.repeatsHistory() && read.equals(defined))
                .map(read -> HistoryPlan.of(call, decision, read, logOf(decision)));
        return operation -> {
            checkStillCurrent(decision, operation);
            DeltaClonePlan plan = new DeltaClonePlan(decision, definition, source.table(), prepare.apply(operation), logOf(decision));
            return history.flatMap(versions -> HistoryClone.begin(call.session(), versions, fileWork, operation))
                    .orElseGet(() -> DeltaClone.begin(call.session(), plan, operation));
        };
    }

    // The target is to follow a clone of its own that has not taken its source's place. A read-only replica would get that clone's writes.
    private boolean swapsRoles(CloneDecision<OpenDeltaTable> decision)
    {
        return decision.isRestore() && decision.existing().flatMap(OpenTable::lineage)
                .filter(own -> origin().isSourceOf(own) || own.source().equals(origin().displayName()))
                .isEmpty();
    }

    private DeltaLog logOf(CloneDecision<OpenDeltaTable> decision)
    {
        return decision.target().catalog().tables().log(call.session(), decision.table());
    }

    static TableDefinition define(
            CloneDecision<OpenDeltaTable> decision,
            TableVersion defined,
            Map<String, String> kept,
            Optional<Snapshot> existing)
    {
        TableDefinition derived = CloneDefinition.derive(defined, existing, decision.lineage().tableId(), decision.lineage().overrides());
        ColumnMapping sourceMapping = derived.mapping();
        if (decision.takesAnyLayout() && existing.isPresent()) {
            derived = CloneDefinition.keepingMapping(derived, existing.get().definition());
        }
        Map<String, String> properties = new HashMap<>(derived.metadata().configuration());
        if (derived.mapping() != sourceMapping && !decision.keepsLineage()) {
            // As the clone's own setting, it is no difference to a later refresh or publish
            properties.put(Lineage.OVERRIDE_PREFIX + TableSetting.COLUMN_MAPPING.key(), "name");
        }
        properties.putAll(decision.cloneProperties());
        properties.putAll(kept);
        return new TableDefinition(derived.protocol(), derived.metadata().withConfiguration(properties));
    }

    // The clone may hold the last of the old source's rows, and nobody has asked for this very table to go.
    private static void checkKeepsHistory(CloneDecision<OpenDeltaTable> decision, TableDefinition definition)
    {
        for (TableSetting<Duration> retention : List.of(TableSetting.DELETED_FILE_RETENTION, TableSetting.LOG_RETENTION)) {
            if (definition.setting(retention).compareTo(Drops.GRACE) < 0) {
                throw new TrinoException(DELTA_CLONE_RETENTION_TOO_SHORT, ("Can't refresh %1$s from its rebuilt source: with that table's "
                        + "%2$s, its present rows could not be restored for a day. Clone with mode => 'refresh' and "
                        + "properties => MAP(ARRAY['%2$s'], ARRAY['interval 1 day'])")
                        .formatted(decision.target().qualifiedName(), retention.key()));
            }
        }
    }

    private void checkMapping(CloneDecision<OpenDeltaTable> decision, ColumnMapping before, ColumnMapping after)
    {
        boolean related = decision.takesAnyLayout()
                || decision.existing().flatMap(OpenTable::lineage).filter(origin()::isSourceOf).isPresent();
        if (before != after && !(related && before == ColumnMapping.NONE && after == ColumnMapping.NAME)) {
            throw decision.target().cannotReplace(
                    "its column mapping mode would change from %s to %s. Clone to a new name, and swap the names by RENAME TO"
                            .formatted(before.name().toLowerCase(ENGLISH), after.name().toLowerCase(ENGLISH)));
        }
    }

    private void checkStillCurrent(CloneDecision<OpenDeltaTable> decision, Operation operation)
    {
        Optional<Snapshot> existing = decision.existing().map(OpenDeltaTable::snapshot);
        existing.ifPresent(Snapshot::checkNotDropped);
        cloned(decision).snapshot().ifPresent(read -> {
            Snapshot latest = Together.at(read.root()).withReadAhead(
                    () -> SourceCheck.verify(read, fileWork, operation::checkCancelled),
                    existing.isEmpty() ? read::readAhead : () -> {});
            if (decision.mode() == CloneMode.REFRESH && !origin().chosen() && latest.version() > read.version()) {
                existing.ifPresent(clone -> checkNotOvertaken(read, latest, clone));
            }
        });
    }

    // The source was read before the clone. After a publish or another refresh in between, the clone looks unchanged, though the source as
    // read lacks some of its rows.
    private static void checkNotOvertaken(Snapshot read, Snapshot latest, Snapshot clone)
    {
        if (!Publications.latestMark(read, clone).equals(Publications.latestMark(latest, clone))
                || HistoryPlan.hasTakenLater(clone, read)) {
            throw new TrinoException(TRANSACTION_CONFLICT,
                    "The clone at %s was published or refreshed while it was being refreshed. Run the statement again"
                            .formatted(clone.root()));
        }
    }

    @Override
    public void close()
    {
        source.close();
    }
}
