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
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.Together;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Follow;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.AccessDeniedException;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CATALOG_MANAGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_FILTER;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static java.util.UUID.randomUUID;

/**
 * Decides what a request to clone means for the target as it is now, and refuses what the rules forbid.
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
                // A rival may have begun in that folder meanwhile. Its attempt shows before its first file, and until its table has a name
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
        boolean followsBack = options.mode() == CloneMode.REFRESH && checkRefreshable(existing);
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
                .filter(made -> made.createdBy().equals(session.getUser()) && made.sourceCatalog().equals(otherCatalog()))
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

    /**
     * @return whether the target is to follow a table that was made from it, as a replica does after a fail-back
     */
    private boolean checkRefreshable(T existing)
    {
        Optional<Lineage> lineage = existing.lineage();
        lineage.flatMap(Lineage::sourceRef).filter(_ -> origin.ref().isEmpty()).ifPresent(ref -> {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("%s follows the branch or tag '%s', and this statement names none. "
                    + "Call refresh_clone; or, to give up that ref's rows for the table's, pass ref => 'main'")
                    .formatted(target.qualifiedName(), ref));
        });
        Optional<Lineage> following = lineage.filter(own -> own.sourceTableId().equals(origin.tableId()));
        Optional<Lineage> madeFromTarget = origin.lineage()
                .filter(its -> its.sourceTableId().equals(existing.tableId()))
                // With its arguments swapped, a refresh would otherwise overwrite production from a shallow copy for development
                .filter(its -> its.kind() == CloneKind.DEEP && options.expiresAfter().isEmpty());
        Optional<Lineage> followingName = lineage.filter(own -> following.isEmpty() && madeFromTarget.isEmpty() && followsName(own));
        if (followingName.isPresent()) {
            checkCanFollowName(existing, followingName.get());
            return false;
        }
        if (following.isEmpty() && madeFromTarget.isEmpty()) {
            throw lineage.map(this::anotherSource).orElseGet(target::notAClone);
        }
        // With its arguments swapped, a refresh must not discard what production has gained
        if (!request.discardChanges() || following.isEmpty()) {
            Optional<String> change = following.isPresent()
                    ? maker.ownChange(existing, following.get())
                    : maker.changeSince(existing, madeFromTarget.orElseThrow().sourceVersion());
            String discarding = following.isPresent() ? "refresh_clone with discard_changes => true" : "mode => 'replace'";
            String merging = following.isPresent() && maker.format() == SourceFormat.DELTA && origin.format() == SourceFormat.DELTA
                    ? ". To keep them in the clone, call refresh_clone with merge => true"
                    : "";
            if (change.isPresent()) {
                throw new TrinoException(DELTA_CLONE_HAS_CHANGES, ("Can't refresh %s: %s. Keep the changes in a deep_clone of it, "
                        + "or publish them if they belong in the source. After that, %s gives them up%s")
                        .formatted(target.qualifiedName(), change.get(), discarding, merging));
            }
        }
        return following.isEmpty();
    }

    private boolean followsName(Lineage lineage)
    {
        return request.follow().orElse(lineage.follow()) == Follow.NAME
                && origin.name().isPresent()
                && lineage.sourceName().equals(origin.name())
                && lineage.sourceCatalog().equals(otherCatalog());
    }

    // The two tables share no base, so there is nothing to merge against.
    private void checkCanFollowName(T existing, Lineage lineage)
    {
        maker.changeSince(existing, lineage.baseVersion()).filter(_ -> !request.discardChanges()).ifPresent(change -> {
            throw new TrinoException(DELTA_CLONE_HAS_CHANGES, ("Can't refresh %s: %s, and its source has been rebuilt. Keep the changes "
                    + "in a deep_clone of it. After that, refresh_clone with discard_changes => true gives them up")
                    .formatted(target.qualifiedName(), change));
        });
    }

    private TrinoException anotherSource(Lineage lineage)
    {
        return new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("%s is not the table that %s was cloned from, which was %s with id %s. "
                + "The clone may hold the last of that table's rows, so keep a deep_clone of it. Then mode => 'replace' makes it follow "
                + "the new table; follow => 'name' lets every refresh do that")
                .formatted(origin.displayName(), target.qualifiedName(), lineage.source(), lineage.sourceTableId()));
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
        boolean keepsLineage = request.publication().isPresent() || (!followsBack && existing.filter(this::isRestored).isPresent());
        Optional<T> refreshed = existing.filter(_ -> options.mode() == CloneMode.REFRESH);
        boolean history = new HistoryRules(origin, request).decide(maker.format(), existing.filter(_ -> named), keepsLineage);
        CatalogRules rules = existing.orElse(null) instanceof OpenDeltaTable present
                ? CatalogRules.of(present.snapshot().definition())
                : target.catalog().tables().rulesForNew(session, table);
        if (history && !named && rules.isManaged()) {
            throw new TrinoException(DELTA_CLONE_CATALOG_MANAGED, ("%s would be catalog-managed, and such a table can't start with "
                    + "another's history. Give it a location, or pass history => false").formatted(target.qualifiedName()));
        }
        Lineage lineage = newLineage(tableId, existing, refreshed, history, rules);
        if (history && lineage.filter().isPresent()) {
            throw new TrinoException(DELTA_CLONE_INVALID_FILTER, ("%s can't have both a filter and its source's history. "
                    + "Leave out WHERE, or pass history => false").formatted(target.qualifiedName()));
        }
        if (lineage.kind().link().isPresent() && !(origin.root().isLocal() && table.location().isLocal())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                    "Argument link needs both tables on local disk, but they are at %s and %s. Leave it out"
                            .formatted(origin.root(), table.location()));
        }
        Optional<Lineage> recorded = keepsLineage
                ? existing.flatMap(OpenTable::lineage).map(own -> own.restoredFrom(origin.lineage()))
                : Optional.of(lineage);
        Map<String, String> properties = new HashMap<>(recorded.map(Lineage::toProperties).orElse(Map.of()));
        // A creation that is run again keeps the expiry that its first run set
        boolean resumed = !named || options.mode() == CloneMode.CREATE;
        Optional<Instant> keptExpiry = existing.filter(_ -> keepsLineage || refreshed.isPresent() || resumed).flatMap(OpenTable::expiry);
        Optional<Instant> newExpiry = options.expiresAfter().filter(_ -> !resumed || keptExpiry.isEmpty()).map(now()::plus);
        newExpiry.or(() -> keptExpiry).ifPresent(expiry -> {
            properties.put(Lineage.EXPIRES_AT, expiry.toString());
            if (newExpiry.isPresent() ? mayDropTarget() : Lineage.isExpiryApproved(existing.orElseThrow().properties())) {
                properties.put(Lineage.APPROVED_EXPIRY, expiry.toString());
            }
        });
        if (lineage.kind().borrows() && (options.pinSnapshot() || refreshed.filter(SnapshotPins::isWantedBy).isPresent())) {
            properties.put(SnapshotPin.WANTED, "true");
        }
        if (history) {
            properties.put(TableSetting.HISTORY.key(), "true");
        }
        boolean staysReadOnly = refreshed.filter(clone -> clone instanceof OpenDeltaTable delta
                && delta.snapshot().definition().isRefreshOnly()).isPresent();
        if (options.readOnly() || staysReadOnly) {
            properties.put(TableSetting.READ_ONLY.key(), "true");
            // Without either it is a backup, which not even a refresh may change
            if (history || options.mode() == CloneMode.REFRESH) {
                properties.put(TableSetting.REFRESHABLE.key(), "true");
            }
        }
        Map<String, String> marked = lineage.filter().map(_ -> marks.with(LastingMarks.Mark.FILTERED, origin.identities())).orElse(marks)
                .addTo(properties);
        return new CloneDecision<>(origin, request, table, existing, named, adopted, lineage, keepsLineage, marked, statement());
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

    private Lineage newLineage(String tableId, Optional<T> existing, Optional<T> refreshed, boolean history, CatalogRules rules)
    {
        Optional<Lineage> continued = existing.flatMap(OpenTable::lineage)
                .filter(lineage -> lineage.sourceTableId().equals(origin.tableId()));
        Optional<Lineage> before = refreshed.flatMap(OpenTable::lineage);
        Map<String, String> overrides = new HashMap<>(before.map(Lineage::overrides).orElse(Map.of()));
        // As the clone's own settings, they outlast a refresh and are never published
        overrides.putAll(rules.settings());
        overrides.putAll(options.properties());
        if (history) {
            // Only then can a commit have another time than that of its file
            overrides.put(TableSetting.IN_COMMIT_TIMESTAMPS.key(), "true");
            HistoryRules.checkOverrides(overrides);
        }
        return new Lineage(
                tableId,
                before.map(lineage -> kindAfterRefresh(refreshed.orElseThrow(), lineage.kind())).orElse(options.kind()),
                origin.displayName(),
                origin.format(),
                origin.name(),
                otherCatalog(),
                origin.root(),
                origin.tableId(),
                origin.ref().filter(ref -> !ref.equals(BranchName.MAIN)),
                origin.version(),
                maker.nextVersion(existing),
                false,
                Optional.empty(),
                new FilterChoice(origin, target, options.mode()).choose(existing, existing.filter(this::isRestored).isPresent()),
                origin.selfAndAncestors(),
                origin.lineage().filter(_ -> origin.format() == SourceFormat.DELTA)
                        .flatMap(its -> its.foreignOrigin(origin.catalog().name())),
                overrides,
                continued.map(Lineage::createdBy).orElse(session.getUser()),
                continued.map(Lineage::createdAt).orElseGet(ClonePlanner::now),
                request.follow().or(() -> before.map(Lineage::follow)).orElse(Follow.TABLE));
    }

    // A refresh never makes a clone depend on its source more than it did: a backup stays one, and so does a clone that was detached.
    private CloneKind kindAfterRefresh(T clone, CloneKind recorded)
    {
        // Until a refresh has something to commit, it makes no difference whether the clone was detached
        boolean detached = recorded.borrows() && opened.isEmpty()
                && known(clone).flatMap(CloneRecord::detachedAt).isPresent() && !clone.borrows();
        return detached || options.kind() == CloneKind.DEEP ? CloneKind.DEEP : recorded;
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

    private Optional<CloneRecord> known(T table)
    {
        return target.catalog().registry(session).clones().find(table.root());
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

    /**
     * The source's catalog, if it is not the target's.
     */
    private Optional<String> otherCatalog()
    {
        return Optional.of(origin.catalog().name()).filter(name -> !name.equals(target.catalog().name()));
    }

    private static Instant now()
    {
        return Instant.now().truncatedTo(ChronoUnit.MILLIS);
    }
}
