package io.deltaclone.operation.schema.clone;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneMaker;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneRequest;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.HistoryRules;
import io.deltaclone.operation.clone.delta.DeltaMaker;
import io.deltaclone.operation.clone.delta.MergingMaker;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.SchemaBases;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Objects.requireNonNullElseGet;

/**
 * Opens the sources and plans the clones of one schema's tables. It must be closed.
 */
final class TableClones
        implements AutoCloseable
{
    private final SchemaCloner tools;
    private final Call call;
    private final SchemaCloneRequest request;
    private final SchemaPair pair;
    private final Overwrites overwrites;
    private final Map<String, Long> latestVersions = new ConcurrentHashMap<>();
    private final Map<String, DeltaMaker> openedAhead = new ConcurrentHashMap<>();
    private final Queue<DeltaMaker> opened = new ConcurrentLinkedQueue<>();

    /**
     * @param viewDrop for a view that has the clone's name
     * @param formerVersion the target's; -1 if there is none
     */
    record Planned(String name, CloneMaker<OpenDeltaTable> maker, CloneRequest request, Optional<Edit.View> viewDrop, long formerVersion) {}

    TableClones(SchemaCloner tools, Call call, SchemaCloneRequest request, SchemaPair pair, Overwrites overwrites)
    {
        this.tools = tools;
        this.call = call;
        this.request = request;
        this.pair = pair;
        this.overwrites = overwrites;
    }

    /**
     * Opens the latest version of a Delta source, which the next {@link #open} takes too.
     *
     * @return the time of its commit
     */
    Optional<Instant> openAhead(CloneTarget target)
    {
        String name = target.name().getTableName();
        if (!pair.from().tables().isDeltaTable(call.session(), pair.inSource(name))) {
            return Optional.empty();
        }
        DeltaMaker latest = open(pair.inSource(name), AsOf.LATEST, target);
        openedAhead.put(name, latest);
        return latest.source().snapshot().map(Snapshot::timestamp);
    }

    void forgetOpenedAhead()
    {
        openedAhead.clear();
    }

    /**
     * Empty if the table is younger than the instant.
     */
    Optional<DeltaMaker> open(CloneTarget target, Instant instant)
    {
        SchemaTableName name = pair.inSource(target.name().getTableName());
        DeltaMaker latest = requireNonNullElseGet(openedAhead.get(name.getTableName()), () -> open(name, AsOf.LATEST, target));
        latestVersions.put(name.getTableName(), latest.origin().version());
        Optional<Snapshot> snapshot = latest.source().snapshot();
        if (snapshot.isEmpty()) {
            // A Hive table has only its present state, so it is refused only where the user has asked for another
            boolean travels = latest.origin().format().hasVersions() ? hasCommitAfter(name, instant) : request.timestamp().isPresent();
            return Optional.of(travels ? open(name, AsOf.ofTimestamp(instant), target) : latest);
        }
        if (!snapshot.get().timestamp().isAfter(instant)) {
            return Optional.of(latest);
        }
        DeltaLog log = snapshot.get().log();
        return log.findAtTimestamp(instant).isEmpty() && log.earliestVersion() == 0
                ? Optional.empty()
                : Optional.of(open(name, AsOf.ofTimestamp(instant), target));
    }

    /**
     * Empty unless the lineage is that of a clone of the source's namesake, which has been opened.
     */
    Optional<ClonedSchema.Base> baseOf(String name, Lineage lineage)
    {
        return SchemaBases.of(lineage, pair.to().name(), pair.from().qualify(pair.inSource(name)), latestVersions.getOrDefault(name, 0L));
    }

    private boolean hasCommitAfter(SchemaTableName name, Instant instant)
    {
        return pair.from().tables().findIceberg(call.session(), name)
                .map(table -> table.table().metadata().currentSnapshot())
                .filter(snapshot -> snapshot.timestampMillis() > instant.toEpochMilli())
                .isPresent();
    }

    private DeltaMaker open(SchemaTableName name, AsOf asOf, CloneTarget target)
    {
        DeltaMaker maker = tools.makers().open(call, SourceReference.of(name, asOf), target);
        opened.add(maker);
        return maker;
    }

    /**
     * Empty if what the target has, or lacks, is to stay so.
     *
     * @param present what the target has under the name
     * @param schemaExpiry for a table that is cloned anew into a schema which is to go whole
     */
    Optional<Planned> plan(DeltaMaker maker, CloneRequest plain, Relation present, Optional<Duration> schemaExpiry)
    {
        String name = plain.target().name().getTableName();
        boolean refreshes = request.mode() == CloneMode.REFRESH;
        if (present instanceof Relation.Absent && overwrites.staysDropped(name)) {
            return Optional.empty();
        }
        Optional<Edit.View> viewDrop = present.view().filter(_ -> refreshes || request.mode() == CloneMode.REPLACE)
                .map(view -> Edit.View.drop(plain.target().name(), view));
        Optional<OpenDeltaTable> rebuilt = present.table()
                .filter(table -> refreshes && overwrites.mayDiscard(name) && !isRelated(table, maker.origin()));
        if ((viewDrop.isPresent() || rebuilt.isPresent()) && !overwrites.mayOverwrite(name, present)) {
            return Optional.empty();
        }
        viewDrop.filter(_ -> !pair.crossesCatalogs()).ifPresent(drop -> drop.checkRights(call.rights()));
        Optional<Duration> expiry = request.options().expiresAfter().or(() ->
                schemaExpiry.filter(_ -> request.mode() != CloneMode.REPLACE));
        CloneRequest clone = rebuilt.map(table -> replacing(table, plain, expiry))
                .orElseGet(() -> present.table().isPresent()
                        ? plain
                        : CloneRequest.of(plain.target(), request.options().with(request.mode(), expiry), plain.mayReplace()))
                .following(request.follow())
                .withHistory(request.history())
                .discardingChanges(rebuilt.isPresent() || request.ownWork() == SchemaCloneRequest.OwnWork.DISCARD)
                .displacing(viewDrop.map(drop -> () -> drop.apply(call.session(), pair.to())));
        boolean merges = request.ownWork() == SchemaCloneRequest.OwnWork.MERGE
                && maker.source().snapshot().isPresent()
                && rebuilt.isEmpty()
                && present.table().flatMap(OpenTable::lineage).isPresent();
        CloneMaker<OpenDeltaTable> chosen = merges ? new MergingMaker(call, maker, tools.merger(), Winner.NEITHER) : maker;
        return Optional.of(new Planned(name, chosen, clone, viewDrop, present.table().map(OpenTable::version).orElse(-1L)));
    }

    // These are for the rules of a single refresh to judge.
    private boolean isRelated(OpenDeltaTable table, Origin source)
    {
        return pair.lineageOf(table, table.name().getTableName()).isPresent()
                || table.lineage().filter(lineage -> lineage.sourceTableId().equals(source.tableId())).isPresent()
                || source.ancestors().contains(table.tableId());
    }

    private CloneRequest replacing(OpenDeltaTable table, CloneRequest plain, Optional<Duration> expiry)
    {
        return CloneRequest.of(plain.target(), request.options().with(CloneMode.REPLACE, expiry), now -> {
            if (!now.isSameVersionAs(table)) {
                throw new TrinoException(TRANSACTION_CONFLICT, "%s was written to while it was being refreshed. Run the statement again"
                        .formatted(plain.target().qualifiedName()));
            }
            return true;
        });
    }

    /**
     * @param present what the target has under the name
     * @return false if that is as a job would leave it
     */
    boolean check(Planned clone, TableVersion source, Relation present, boolean schemaExists)
    {
        if (schemaExists) {
            return tools.cloner().needsJob(call, clone.maker(), clone.request(), present.table());
        }
        CloneTarget target = clone.request().target();
        if (!pair.crossesCatalogs()) {
            call.rights().forPlainTable().checkCanCreate(target.name(), target.location());
        }
        pair.to().tables().checkNewName(target.name());
        if (request.history().orElse(false)) {
            new HistoryRules(clone.maker().origin(), clone.request()).checkSource(SourceFormat.DELTA);
        }
        CloneDefinition.derive(source, Optional.empty(), source.tableId(), request.options().properties());
        return true;
    }

    @Override
    public void close()
    {
        opened.forEach(DeltaMaker::close);
    }
}
