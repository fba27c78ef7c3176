package io.deltaclone.operation.clone;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.clone.iceberg.SnapshotPins;
import io.deltaclone.protect.CloneEntry;
import io.deltaclone.protect.EntryFolder;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.SnapshotPin;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static java.util.Locale.ENGLISH;
import static java.util.UUID.randomUUID;

/**
 * Decides what a request to clone means for the target as it is now, and refuses what the rules forbid.
 */
final class ClonePlanner
{
    private final Call call;
    private final ConnectorSession session;
    private final CloneSource source;
    private final CloneTarget target;
    private final CloneOptions options;
    private final TargetRules rules;

    ClonePlanner(Call call, CloneSource source, CloneTarget target, CloneOptions options)
    {
        this.call = call;
        this.session = call.session();
        this.source = source;
        this.target = target;
        this.options = options;
        this.rules = new TargetRules(call, source.catalog(), target);
    }

    /**
     * Empty if the target exists and is to be left alone.
     */
    Optional<ClonePlan> plan(boolean discardChanges)
    {
        rules.checkCanCreate();
        TableCatalog tables = target.catalog().tables();
        target.catalog().checkSchemaExists(session, target.name().getSchemaName());
        if (!tables.exists(session, target.name())) {
            return Optional.of(checked(planCreation()));
        }
        if (options.mode() == CloneMode.IF_NOT_EXISTS) {
            return Optional.empty();
        }
        if (options.mode() == CloneMode.CREATE) {
            return Optional.of(planFinish().orElseThrow(target::alreadyExists));
        }
        return Optional.of(checked(planReplacement(target.catalog().table(session, target.name()), discardChanges)));
    }

    private ClonePlan planCreation()
    {
        target.location().ifPresent(this::checkApartFromSource);
        List<PendingClone> earlier = earlierTries();
        for (PendingClone pending : earlier) {
            Optional<Snapshot> committed = target.catalog().log(session, pending.location()).findLatest();
            CatalogTable table = new CatalogTable(target.name(), pending.location(), pending.managed());
            if (committed.isEmpty() && holdsOnlyOurWork(pending.location())) {
                return plan(table, committed, false, true, pending.statement().equals(statement()) ? pending.tableId() : randomUUID().toString());
            }
            if (committed.isPresent() && isWorkOfThisStatement(committed.get(), earlier)) {
                return plan(table, committed, false, true, committed.get().tableId());
            }
        }
        StoragePath location = target.location().orElseGet(() -> target.catalog().tables().newManagedLocation(session, target.name()));
        checkApartFromSource(location);
        TableFolders.checkFree(target.catalog().storage(session), location);
        return plan(new CatalogTable(target.name(), location, target.location().isEmpty()), Optional.empty(), false, false, randomUUID().toString());
    }

    // The try may be old, and its folder in other use by now.
    private boolean holdsOnlyOurWork(StoragePath folder)
    {
        Storage storage = target.catalog().storage(session);
        TableFolders.checkOutsideTables(storage, folder);
        try (Stream<StoredFile> files = storage.list(folder)) {
            return files.map(StoredFile::path).allMatch(file -> CopyNames.isCopy(file) || TableFolders.logFolder(folder).contains(file));
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", folder, e);
        }
    }

    // An earlier run may have made the catalog entry and been cut off before it could say so.
    private Optional<ClonePlan> planFinish()
    {
        if (earlierTries().isEmpty() || target.catalog().tables().isOtherFormat(session, target.name())) {
            return Optional.empty();
        }
        return target.catalog().tables().findTable(session, target.name()).flatMap(table -> target.catalog().log(session, table.location()).findLatest()
                .filter(found -> found.version() == 0 && isWorkOfThisStatement(found, endedTries(found)))
                .map(found -> plan(table, Optional.of(found), true, true, found.tableId())));
    }

    // A run that has made the table withdraws its entry at once. If it has just been killed instead, only the lapse of its lease shows that.
    private List<PendingClone> endedTries(Snapshot table)
    {
        Instant deadline = target.catalog().registries().newLeaseEnd();
        while (isWorkOfThisStatement(table, earlierTries().stream().filter(PendingClone::isLive).toList()) && Instant.now().isBefore(deadline)) {
            call.checkCancelled().run();
            Uninterruptibles.sleepUninterruptibly(Cloner.RIVAL_POLL);
        }
        return earlierTries().stream().filter(pending -> !pending.isLive()).toList();
    }

    private List<PendingClone> earlierTries()
    {
        return rules.earlierTries(source.root());
    }

    private boolean isWorkOfThisStatement(Snapshot table, List<PendingClone> tries)
    {
        return tries.stream().anyMatch(pending -> pending.tableId().equals(table.tableId()) && pending.statement().equals(statement()))
                && Lineage.of(table).filter(lineage -> OwnChanges.find(table, lineage).isEmpty()).isPresent();
    }

    private ClonePlan planReplacement(CatalogTable table, boolean discardChanges)
    {
        rules.checkCanDrop();
        Snapshot existing = target.catalog().log(session, table.location()).latest();
        Optional<Lineage> lineage = Lineage.of(existing);
        rules.checkReplaceable(lineage, table.location());
        existing.checkWritable();
        if (!source.root().equals(table.location())) {
            checkApartFromSource(table.location());
        }
        if (options.mode() == CloneMode.REFRESH) {
            checkRefreshable(existing, lineage.orElseThrow(target::notAClone), discardChanges);
        }
        else if (existing.definition().setting(TableSetting.APPEND_ONLY)) {
            throw new TrinoException(DELTA_CLONE_APPEND_ONLY, "Can't replace %s: it is append-only. Set delta.appendOnly to false first".formatted(target.qualifiedName()));
        }
        ClonePlan plan = plan(table, Optional.of(existing), true, true, existing.tableId());
        if (plan.definition().mapping() != existing.definition().mapping()) {
            throw rules.cannotReplace("its column mapping mode would change from %s to %s. Drop it and clone anew".formatted(
                    existing.definition().mapping().name().toLowerCase(ENGLISH),
                    plan.definition().mapping().name().toLowerCase(ENGLISH)));
        }
        return plan;
    }

    private void checkRefreshable(Snapshot clone, Lineage lineage, boolean discardChanges)
    {
        rules.checkSameSource(lineage, source.table().tableId(), source.displayName());
        if (!discardChanges) {
            OwnChanges.find(clone, lineage, source.table()).ifPresent(change -> {
                throw rules.hasChanges(change);
            });
        }
    }

    private ClonePlan plan(CatalogTable table, Optional<Snapshot> existing, boolean registered, boolean adopted, String tableId)
    {
        Optional<Lineage> before = existing.flatMap(Lineage::of);
        boolean restore = existing.filter(found -> ClonePlan.keepsLineage(source, found)).isPresent();
        boolean refresh = options.mode() == CloneMode.REFRESH;
        CloneKind kind = before.filter(_ -> refresh).map(lineage -> kindAfterRefresh(existing.orElseThrow(), lineage.kind())).orElse(options.kind());
        Map<String, String> overrides = new HashMap<>(before.filter(_ -> refresh).map(Lineage::overrides).orElse(Map.of()));
        overrides.putAll(options.properties());
        TableDefinition derived = CloneDefinition.derive(source.table(), existing, tableId, overrides);

        Map<String, String> properties = new HashMap<>(derived.metadata().configuration());
        if (!restore) {
            properties.putAll(newLineage(tableId, existing, kind, overrides).toProperties());
        }
        else {
            before.ifPresent(lineage -> properties.putAll(lineage.toProperties()));
        }
        // A resumed creation keeps the expiry that its first run set
        Optional<Instant> keptExpiry = existing.filter(_ -> restore || refresh || !registered).flatMap(Lineage::expiry);
        options.expiresAfter().filter(_ -> registered || keptExpiry.isEmpty()).map(Instant.now().truncatedTo(ChronoUnit.MILLIS)::plus).or(() -> keptExpiry)
                .ifPresent(expiry -> properties.put(Lineage.EXPIRES_AT, expiry.toString()));
        boolean wasPinned = refresh && existing.filter(SnapshotPins::mayHavePinned).isPresent();
        if (kind.borrows() && (options.pinSnapshot() || wasPinned)) {
            properties.put(SnapshotPin.WANTED, "true");
        }
        if (options.readOnly()) {
            properties.put(TableSetting.READ_ONLY.key(), "true");
        }
        TableDefinition definition = new TableDefinition(derived.protocol(), derived.metadata().withConfiguration(properties));
        return new ClonePlan(source, target, table, existing, registered, adopted, options.mode(), kind, definition, statement());
    }

    // A refresh never makes a clone depend on its source more than it did: a backup stays one, and so does a clone that was detached.
    private CloneKind kindAfterRefresh(Snapshot clone, CloneKind recorded)
    {
        boolean detached = recorded != CloneKind.HARD_LINKS
                && target.catalog().registry(session).cloneAt(clone.root()).flatMap(CloneEntry::detachedAt).isPresent()
                && !Detacher.borrows(clone);
        return detached || options.kind() == CloneKind.DEEP ? CloneKind.DEEP : recorded;
    }

    private Lineage newLineage(String tableId, Optional<Snapshot> existing, CloneKind kind, Map<String, String> overrides)
    {
        Optional<Lineage> continued = existing.flatMap(Lineage::of).filter(lineage -> lineage.sourceTableId().equals(source.table().tableId()));
        return new Lineage(
                tableId,
                kind,
                source.displayName(),
                source.format(),
                source.name(),
                rules.otherCatalog(),
                source.root(),
                source.table().tableId(),
                source.table().version(),
                existing.map(Snapshot::version).orElse(-1L) + 1,
                source.selfAndAncestors(),
                source.snapshot().flatMap(Lineage::of).flatMap(lineage -> lineage.foreignOrigin(source.catalog().name())),
                overrides,
                continued.map(Lineage::createdBy).orElse(session.getUser()),
                continued.map(Lineage::createdAt).orElseGet(() -> Instant.now().truncatedTo(ChronoUnit.MILLIS)));
    }

    private ClonePlan checked(ClonePlan plan)
    {
        if (plan.kind().link().isPresent() && !(source.root().isLocal() && plan.table().location().isLocal())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument link needs both tables on local disk, but they are at %s and %s. Leave it out".formatted(source.root(), plan.table().location()));
        }
        return plan;
    }

    private void checkApartFromSource(StoragePath location)
    {
        RealPaths realPaths = new RealPaths(target.catalog().storage(session));
        for (StoragePath folder : source.folders()) {
            if (realPaths.overlap(location, folder)) {
                throw new TrinoException(DELTA_CLONE_LOCATION_OVERLAP, "Location %s lies in or around the source's folder %s, so one table's VACUUM or DROP would take the other's files. Choose a folder apart from it"
                        .formatted(location, folder));
            }
        }
    }

    private String statement()
    {
        return EntryFolder.keyOf(source.table().tableId(), source.pinned() ? Long.toString(source.table().version()) : "latest", options.toString());
    }
}
