package io.deltaclone.operation.clone;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Follow;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Works out the {@code clone.*} properties that a target is to have: its lineage, expiry, settings and marks.
 *
 * @param existing the table that the target's folder holds
 * @param history whether the target is to have its source's versions
 */
record TargetProperties<T extends OpenTable>(
        ConnectorSession session,
        CloneMaker<T> maker,
        CloneRequest request,
        Optional<T> existing,
        boolean history)
{
    /**
     * That of a clone of the source.
     *
     * @param restores whether the target is being put back from itself or from a descendant
     * @param commits false for a plan that is only looked at, to which it makes no difference whether the clone was detached
     */
    Lineage lineage(String tableId, CatalogRules rules, boolean restores, boolean commits)
    {
        Origin origin = maker.origin();
        CloneOptions options = request.options();
        Optional<Lineage> continued = existing.flatMap(OpenTable::lineage).filter(origin::isSourceOf);
        Optional<Lineage> before = refreshed().flatMap(OpenTable::lineage);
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
                before.map(lineage -> kindAfterRefresh(lineage.kind(), commits)).orElse(options.kind()),
                origin.displayName(),
                origin.format(),
                origin.name(),
                origin.catalogSeenFrom(request.target().catalog()),
                origin.root(),
                origin.tableId(),
                origin.ref().filter(ref -> !ref.equals(BranchName.MAIN)),
                origin.version(),
                maker.nextVersion(existing),
                false,
                Optional.empty(),
                new FilterChoice(origin, request.target(), options.mode()).choose(existing, restores),
                origin.selfAndAncestors(),
                origin.lineage().filter(_ -> origin.format() == SourceFormat.DELTA)
                        .flatMap(its -> its.foreignOrigin(origin.catalog().name())),
                overrides,
                continued.map(Lineage::createdBy).orElse(session.getUser()),
                continued.map(Lineage::createdAt).orElseGet(TargetProperties::now),
                request.follow().or(() -> before.map(Lineage::follow)).orElse(Follow.TABLE));
    }

    // A refresh never makes a clone depend on its source more than it did: a backup stays one, and so does a clone that was detached.
    private CloneKind kindAfterRefresh(CloneKind recorded, boolean commits)
    {
        boolean detached = commits && recorded.borrows() && isDetached(existing.orElseThrow());
        return detached || request.options().kind() == CloneKind.DEEP ? CloneKind.DEEP : recorded;
    }

    private boolean isDetached(T clone)
    {
        return request.target().catalog().registry(session).clones().find(clone.root()).flatMap(CloneRecord::detachedAt).isPresent()
                && !clone.borrows();
    }

    /**
     * @param keepsLineage whether the target keeps its own lineage, or stays without one, in place of the one given
     * @param named whether the catalog has the target's entry already
     * @param mayDrop whether the caller might drop the target; asked only for a new expiry
     */
    Map<String, String> toStore(Lineage lineage, boolean keepsLineage, boolean named, LastingMarks marks, BooleanSupplier mayDrop)
    {
        Origin origin = maker.origin();
        CloneOptions options = request.options();
        Optional<Lineage> recorded = keepsLineage
                ? existing.flatMap(OpenTable::lineage).map(own -> own.restoredFrom(origin.lineage()))
                : Optional.of(lineage);
        Map<String, String> properties = new HashMap<>(recorded.map(Lineage::toProperties).orElse(Map.of()));
        // A creation that is run again keeps the expiry that its first run set
        boolean resumed = !named || options.mode() == CloneMode.CREATE;
        Optional<Instant> keptExpiry = existing.filter(_ -> keepsLineage || refreshed().isPresent() || resumed).flatMap(OpenTable::expiry);
        Optional<Instant> newExpiry = options.expiresAfter().filter(_ -> !resumed || keptExpiry.isEmpty()).map(now()::plus);
        newExpiry.or(() -> keptExpiry).ifPresent(expiry -> {
            properties.put(Lineage.EXPIRES_AT, expiry.toString());
            if (newExpiry.isPresent() ? mayDrop.getAsBoolean() : Lineage.isExpiryApproved(existing.orElseThrow().properties())) {
                properties.put(Lineage.APPROVED_EXPIRY, expiry.toString());
            }
        });
        if (lineage.kind().borrows() && (options.pinSnapshot() || refreshed().filter(SnapshotPins::isWantedBy).isPresent())) {
            properties.put(SnapshotPin.WANTED, "true");
        }
        if (history) {
            properties.put(TableSetting.HISTORY.key(), "true");
        }
        boolean staysReadOnly = refreshed().orElse(null) instanceof OpenDeltaTable clone && clone.snapshot().definition().isRefreshOnly();
        if (options.readOnly() || staysReadOnly) {
            properties.put(TableSetting.READ_ONLY.key(), "true");
            // Without either it is a backup, which not even a refresh may change
            if (history || options.mode() == CloneMode.REFRESH) {
                properties.put(TableSetting.REFRESHABLE.key(), "true");
            }
        }
        return (lineage.filter().isPresent() ? marks.with(LastingMarks.Mark.FILTERED, origin.identities()) : marks).addTo(properties);
    }

    private Optional<T> refreshed()
    {
        return existing.filter(_ -> request.options().mode() == CloneMode.REFRESH);
    }

    private static Instant now()
    {
        return Instant.now().truncatedTo(ChronoUnit.MILLIS);
    }
}
