package io.deltaclone.operation.clone;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.error.Failures;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.lineage.MarkedTable;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.Together;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.AccessDeniedException;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CATALOG_MANAGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_FILTER;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static java.util.UUID.randomUUID;

/**
 * Decides what a request to clone means for the target as it is now: a new table, the rest of an earlier try, a replace or a refresh.
 * It refuses what the caller's rights, the folders or the tables' marks forbid.
 */
final class ClonePlanner<T extends OpenTable>
{
    private final Call call;
    private final ConnectorSession session;
    private final CloneMaker<T> maker;
    private final Origin origin;
    private final CloneRequest request;
    private final CloneTarget target;
    private final CloneOptions options;
    private final BranchTarget branch;
    private final Optional<T> opened;

    /**
     * @param opened the target as the caller has just opened it, for a decision that is only looked at and never carried out
     */
    ClonePlanner(Call call, CloneMaker<T> maker, CloneRequest request, Optional<T> opened)
    {
        this.opened = opened;
        this.call = call;
        this.session = call.session();
        this.maker = maker;
        this.origin = maker.origin();
        this.request = request;
        this.target = request.target();
        this.options = request.options();
        this.branch = new BranchTarget(session, target, origin);
    }

    /**
     * Empty if the target exists and is to be left alone.
     */
    Optional<CloneDecision<T>> decide()
    {
        targetRights().ifPresent(rights -> rights.checkCanCreate(target.name(), target.location()));
        target.catalog().tables().checkNewName(target.name());
        if (maker.format() == SourceFormat.ICEBERG) {
            target.catalog().tables().checkHas(TableCatalog.Ability.ICEBERG_TABLES, target.name());
            if (options.kind().borrows()) {
                target.catalog().tables().checkHas(TableCatalog.Ability.SHALLOW_ICEBERG_CLONES, target.name());
            }
        }
        target.catalog().checkSchemaExists(session, target.name().getSchemaName());
        Set<String> rivals = Set.of();
        while (mustCreate()) {
            if (!request.mayCreate()) {
                throw new TableNotFoundException(target.name());
            }
            try {
                return Optional.of(create());
            }
            catch (TrinoException e) {
                if (!Failures.hasCode(e, DELTA_CLONE_LOCATION_NOT_EMPTY)) {
                    throw e;
                }
                // Another statement may have begun there meanwhile. Its attempt shows before its first file, and until its table has a name
                Set<String> before = rivals;
                rivals = earlierTries().tableIds();
                if (before.containsAll(rivals) && mustCreate()) {
                    throw e;
                }
            }
        }
        return switch (options.mode()) {
            case IF_NOT_EXISTS -> Optional.empty();
            case CREATE -> {
                T made = earlierTries().finished().orElseThrow(target::alreadyExists);
                CatalogTable entry = target.catalog().entryOf(session, made);
                yield Optional.of(decision(entry, Optional.of(made), true, true, made.tableId(), false, checkedMarks(Optional.of(made))));
            }
            case REPLACE, REFRESH -> replace();
        };
    }

    private boolean mustCreate()
    {
        TableCatalog tables = target.catalog().tables();
        tables.forgetCached(session, target.name());
        return request.displacement().isPresent() || !tables.exists(session, target.name());
    }

    private CloneDecision<T> create()
    {
        LastingMarks marks = checkedMarks(Optional.empty());
        target.location().ifPresent(this::checkApartFromSource);
        Optional<CatalogTable> branchOf = branch.table();
        branchOf.ifPresent(table -> branch.checkNew(table, maker.format()));
        UnaryOperator<CatalogTable> entry = table -> branchOf.map(table::asBranchOf).orElse(table);
        TableCatalog tables = target.catalog().tables();
        boolean catalogManaged = target.location().isEmpty() && branchOf.isEmpty()
                && (CatalogRules.isRequestedBy(options.properties()) || tables.prefersCatalogManaged());
        Optional<EarlierTries.Resumable<T>> earlier = earlierTries().resumable()
                .filter(found -> tables.rulesForNew(session, found.table()).isManaged() == catalogManaged);
        if (earlier.isPresent()) {
            CatalogTable begun = entry.apply(earlier.get().table());
            return decision(begun, earlier.get().committed(), false, true, earlier.get().tableId(), false, marks);
        }
        StoragePath location = target.location().orElseGet(() -> catalogManaged
                ? tables.newCatalogManagedLocation(session, target.name())
                : tables.newManagedLocation(session, target.name()));
        checkApartFromSource(location);
        if (target.location().isPresent()) {
            target.catalog().checkFree(session, location);
        }
        else {
            target.catalog().checkUnused(session, location, call.memo());
        }
        CatalogTable table = entry.apply(new CatalogTable(target.name(), location, target.location().isEmpty()));
        return decision(table, Optional.empty(), false, false, randomUUID().toString(), false, marks);
    }

    private Optional<CloneDecision<T>> replace()
    {
        targetRights().ifPresent(rights -> rights.checkCanDrop(target.name()));
        T existing = opened.orElseGet(() -> maker.existing(target));
        checkReplaceable(existing);
        if (!request.mayReplace().test(existing)) {
            return Optional.empty();
        }
        LastingMarks marks = checkedMarks(Optional.of(existing));
        boolean followsBack = options.mode() == CloneMode.REFRESH && new RefreshRules<>(maker, request, existing).check();
        CatalogTable entry = target.catalog().entryOf(session, existing);
        return Optional.of(decision(entry, Optional.of(existing), true, true, existing.tableId(), followsBack, marks));
    }

    /**
     * The marks that the target is to have. Refuses what those of either table forbid.
     */
    private LastingMarks checkedMarks(Optional<T> existing)
    {
        Supplier<LastingMarks> ofTarget = Together.at(target.catalog().registry(session).folder())
                .start(() -> MarkedTable.ofName(session, target.catalog(), target.name(), call.memo()));
        LastingMarks ofName = origin.name().map(name -> MarkedTable.ofName(session, origin.catalog(), name, call.memo()))
                .orElse(LastingMarks.NONE);
        Set<String> identities = ImmutableSet.of(origin.tableId(), origin.displayName(), origin.root().canonical());
        MarkedTable from = new MarkedTable(origin.displayName(), identities, maker.marks().plus(ofName));
        MarkedTable to = MarkedTable.of(target.catalog(), target.name(), existing, ofTarget.get());
        if (request.publication().isPresent()) {
            from.checkMayPublishTo(to);
        }
        from.checkMayReplace(to);
        // A schema's refresh replaces the tables that have been rebuilt
        if (options.mode() == CloneMode.REFRESH || request.discardChanges()) {
            to.checkMayRefreshFrom(from);
        }
        return from.marks().plus(to.marks());
    }

    private void checkReplaceable(T existing)
    {
        // The target's own access rules can't be asked from another catalog
        if (targetRights().isEmpty() && existing.lineage()
                .filter(made -> made.createdBy().equals(session.getUser()))
                .filter(made -> made.sourceCatalog().equals(origin.catalogSeenFrom(target.catalog())))
                .isEmpty()) {
            throw new AccessDeniedException("Cannot replace %s from catalog %s: it is not a clone that you made from there. "
                    .formatted(target.qualifiedName(), origin.catalog().name()) + "Rename it in its own catalog, and clone anew");
        }
        if (target.location().filter(location -> !location.equals(existing.root())).isPresent()) {
            throw target.cannotReplace("it lies at %s, and a replaced table does not move. Leave out location".formatted(existing.root()));
        }
        if (!isRestored(existing)) {
            branch.checkSourceOf(existing);
        }
        if (!origin.root().equals(existing.root())) {
            checkApart(existing.root(), origin.ownFolders());
        }
    }

    private CloneDecision<T> decision(
            CatalogTable table,
            Optional<T> existing,
            boolean named,
            boolean adopted,
            String tableId,
            boolean followsBack,
            LastingMarks marks)
    {
        boolean restores = existing.filter(this::isRestored).isPresent();
        boolean keepsLineage = request.publication().isPresent() || (restores && !followsBack);
        boolean history = new HistoryRules(origin, request).decide(maker.format(), existing.filter(_ -> named), keepsLineage);
        CatalogRules rules = existing.orElse(null) instanceof OpenDeltaTable present
                ? CatalogRules.of(present.snapshot().definition())
                : target.catalog().tables().rulesForNew(session, table);
        if (history && !named && rules.isManaged()) {
            throw new TrinoException(DELTA_CLONE_CATALOG_MANAGED, ("%s would be catalog-managed, and such a table can't start with "
                    + "another's history. Give it a location, or pass history => false").formatted(target.qualifiedName()));
        }
        TargetProperties<T> properties = new TargetProperties<>(session, maker, request, existing, history);
        Lineage lineage = properties.lineage(tableId, rules, restores, opened.isEmpty());
        if (history && lineage.filter().isPresent()) {
            throw new TrinoException(DELTA_CLONE_INVALID_FILTER, ("%s can't have both a filter and its source's history. "
                    + "Leave out WHERE, or pass history => false").formatted(target.qualifiedName()));
        }
        if (lineage.kind().link().isPresent() && !(origin.root().isLocal() && table.location().isLocal())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                    "Argument link needs both tables on local disk, but they are at %s and %s. Leave it out"
                            .formatted(origin.root(), table.location()));
        }
        Map<String, String> stored = properties.toStore(lineage, keepsLineage, named, marks, this::mayDropTarget);
        return new CloneDecision<>(origin, request, table, existing, named, adopted, lineage, keepsLineage, stored, statement());
    }

    // From another catalog, users set the expiry only of clones that they have made, and may replace.
    private boolean mayDropTarget()
    {
        return targetRights().map(rights -> CloneRights.allowed(() -> rights.checkCanDrop(target.name()))).orElse(true);
    }

    /**
     * Empty if the target's catalog is one that the call can't ask.
     */
    private Optional<CloneRights> targetRights()
    {
        return origin.catalog().inGroup(target.catalog().name())
                .map(call.rights()::in)
                .map(rights -> branch.isNewPlainTable() ? rights.forPlainTable() : rights);
    }

    // A table whose own source has been rebuilt from it is not restored: it goes on following that name.
    private boolean isRestored(T table)
    {
        boolean rebuiltSource = !origin.tableId().equals(table.tableId())
                && table.lineage().filter(lineage -> lineage.source().equals(origin.displayName())).isPresent();
        return origin.selfAndAncestors().contains(table.tableId()) && !rebuiltSource;
    }

    private void checkApartFromSource(StoragePath location)
    {
        checkApart(location, Loan.lenders(origin.folders()));
    }

    private void checkApart(StoragePath location, Set<StoragePath> folders)
    {
        RealPaths realPaths = new RealPaths(target.catalog().storage(session));
        for (StoragePath folder : folders) {
            if (realPaths.overlap(location, folder)) {
                throw new TrinoException(DELTA_CLONE_LOCATION_OVERLAP,
                        ("Location %s lies in or around the source's folder %s, so one table's "
                                + "cleanup or DROP would take the other's files. Choose a folder apart from it")
                                .formatted(location, folder));
            }
        }
    }

    private EarlierTries<T> earlierTries()
    {
        return new EarlierTries<>(call, maker, target, statement());
    }

    // Earlier releases have stored these digests, and what they left half done must still be recognised.
    private String statement()
    {
        if (request.publication().isPresent()) {
            return Keys.of(origin.tableId(), Long.toString(origin.version()), new TreeMap<>(request.publication().get()).toString());
        }
        String version = origin.chosen() ? Long.toString(origin.version()) : "latest";
        version += origin.where().map(PartitionFilter::toJson).orElse("") + origin.ref().map(ref -> "@" + ref).orElse("");
        return maker.format() == SourceFormat.DELTA
                ? Keys.of(origin.tableId(), version, options + (request.history().orElse(false) ? " with history" : ""))
                : Keys.of(maker.format().label(), origin.tableId(), version, options.toString());
    }
}
