package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.Sets;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.iceberg.CloneMetadata;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.operation.clone.Call;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.TargetRules;
import io.deltaclone.protect.EntryFolder;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.Registry;
import io.deltaclone.protect.SnapshotPin;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import org.apache.iceberg.SnapshotRef;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static java.util.UUID.randomUUID;

/**
 * Decides what a request for an Iceberg clone means for the target as it is now, and refuses what the rules forbid.
 */
final class IcebergClonePlanner
{
    private static final Pattern OWN_FILE = Pattern.compile("data/clone-[^/]*|metadata/(clone-[^/]*|snap-[^/]*-clone\\.avro|00000-[^/]*\\.metadata\\.json)");

    private final ConnectorSession session;
    private final IcebergSource source;
    private final CloneTarget target;
    private final CloneOptions options;
    private final Registry registry;
    private final TargetRules rules;

    IcebergClonePlanner(Call call, IcebergSource source, CloneTarget target, CloneOptions options)
    {
        this.session = call.session();
        this.source = source;
        this.target = target;
        this.options = options;
        this.registry = target.catalog().registry(session);
        this.rules = new TargetRules(call, source.catalog(), target);
    }

    /**
     * Empty if the target exists and is to be left alone.
     */
    Optional<IcebergClonePlan> plan(boolean discardChanges)
    {
        rules.checkCanCreate();
        target.catalog().checkSchemaExists(session, target.name().getSchemaName());
        target.catalog().tables().forgetCached(session, target.name());
        if (!target.catalog().tables().exists(session, target.name())) {
            return Optional.of(planCreation());
        }
        if (options.mode() == CloneMode.IF_NOT_EXISTS) {
            return Optional.empty();
        }
        if (options.mode() == CloneMode.CREATE) {
            finishEarlierTry();
            return Optional.empty();
        }
        return Optional.of(planReplacement(discardChanges));
    }

    private IcebergClonePlan planCreation()
    {
        target.location().ifPresent(this::checkApartFromSource);
        for (PendingClone pending : earlierTries()) {
            if (holdsOnlyOurWork(pending.location())) {
                return plan(new CatalogTable(target.name(), pending.location(), pending.managed()), Optional.empty(), true);
            }
        }
        StoragePath location = target.location().orElseGet(() -> target.catalog().tables().newManagedLocation(session, target.name()));
        checkApartFromSource(location);
        TableFolders.checkFree(registry.storage(), location);
        return plan(new CatalogTable(target.name(), location, target.location().isEmpty()), Optional.empty(), false);
    }

    // An earlier run may have made the catalog entry and been cut off before it could say so.
    private void finishEarlierTry()
    {
        List<PendingClone> tries = earlierTries();
        IcebergTable table = Optional.of(target.name())
                .filter(_ -> !tries.isEmpty())
                .flatMap(new IcebergTables(session, target.catalog())::find)
                .filter(found -> tries.stream().anyMatch(pending -> pending.tableId().equals(found.id()) && pending.statement().equals(statement())))
                .filter(found -> IcebergLineage.of(found).filter(lineage -> IcebergLineage.ownChange(found, lineage).isEmpty()).isPresent())
                .orElseThrow(target::alreadyExists);
        registry.forgetTriesAt(table.root(), registry.pendingFor(target.qualifiedName()));
    }

    private List<PendingClone> earlierTries()
    {
        return rules.earlierTries(source.table().root());
    }

    // The try may be old: its table may have been made after all and been renamed, or its folder be in other use.
    private boolean holdsOnlyOurWork(StoragePath folder)
    {
        TableFolders.checkOutsideTables(registry.storage(), folder);
        if (!MetadataFiles.latest(registry.storage(), folder).isEmpty() && new IcebergTables(session, target.catalog()).isInUse(folder)) {
            return false;
        }
        return IcebergFailures.guard(folder, () -> {
            try (Stream<StoredFile> files = registry.storage().list(folder)) {
                return files.allMatch(file -> OWN_FILE.matcher(folder.relativize(file.path()).orElse("")).matches());
            }
        });
    }

    private IcebergClonePlan planReplacement(boolean discardChanges)
    {
        rules.checkCanDrop();
        IcebergTable existing = new IcebergTables(session, target.catalog()).find(target.name())
                .orElseThrow(() -> rules.cannotReplace("it is not an Iceberg table, and a replaced table keeps its format. Drop it first"));
        Optional<Lineage> lineage = IcebergLineage.of(existing);
        rules.checkReplaceable(lineage, existing.root());
        if (ancestors().contains(existing.id())) {
            throw rules.cannotReplace("%s is that table or descends from it. Use the Iceberg connector's rollback_to_snapshot, or clone to another name".formatted(source.displayName()));
        }
        checkApartFromSource(existing.root());
        if (options.mode() == CloneMode.REFRESH) {
            checkRefreshable(existing, lineage.orElseThrow(target::notAClone), discardChanges);
        }
        boolean managed = registry.icebergCloneAt(existing.root()).filter(entry -> entry.tableId().equals(existing.id()) && entry.managed()).isPresent();
        IcebergClonePlan plan = plan(new CatalogTable(target.name(), existing.root(), managed), Optional.of(existing), true);
        Set<String> references = Sets.difference(existing.metadata().refs().keySet(), Set.of(SnapshotRef.MAIN_BRANCH));
        if (!plan.metadata().keepsHistory() && !references.isEmpty()) {
            throw rules.cannotReplace("its snapshots can't be kept, and it has the tags or branches %s. Drop those first".formatted(references));
        }
        return plan;
    }

    private void checkRefreshable(IcebergTable clone, Lineage lineage, boolean discardChanges)
    {
        rules.checkSameSource(lineage, source.table().id(), source.displayName());
        IcebergLineage.ownChange(clone, lineage).filter(_ -> !discardChanges).ifPresent(change -> {
            throw rules.hasChanges(change);
        });
    }

    private IcebergClonePlan plan(CatalogTable table, Optional<IcebergTable> existing, boolean adopted)
    {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        Optional<IcebergTable> refreshed = existing.filter(_ -> options.mode() == CloneMode.REFRESH);
        Optional<Lineage> continued = existing.flatMap(IcebergLineage::of).filter(lineage -> lineage.sourceTableId().equals(source.table().id()));
        // A refresh never makes a backup depend on its source
        CloneKind kind = refreshed.flatMap(IcebergLineage::of).map(Lineage::kind).filter(CloneKind.DEEP::equals).orElse(options.kind());
        Map<String, String> overrides = new HashMap<>(refreshed.flatMap(IcebergLineage::of).map(Lineage::overrides).orElse(Map.of()));
        overrides.putAll(options.properties());
        Lineage lineage = new Lineage(
                existing.map(IcebergTable::id).orElseGet(() -> randomUUID().toString()),
                kind,
                source.displayName(),
                SourceFormat.ICEBERG,
                source.name(),
                rules.otherCatalog(),
                source.table().root(),
                source.table().id(),
                source.snapshot().id(),
                ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE),
                ancestors(),
                Optional.empty(),
                overrides,
                continued.map(Lineage::createdBy).orElse(session.getUser()),
                continued.map(Lineage::createdAt).orElse(now));

        CloneMetadata metadata = new CloneMetadata(source.snapshot(), existing, kind.borrows());
        Map<String, String> properties = CloneProperties.derive(source.table(), overrides, kind);
        properties.put(IcebergLineage.DEFINITION, IcebergLineage.digest(metadata.definitionIds(), properties));
        properties.putAll(lineage.toProperties());
        options.expiresAfter().map(now::plus).or(() -> refreshed.flatMap(IcebergLineage::expiry)).ifPresent(expiry -> properties.put(Lineage.EXPIRES_AT, expiry.toString()));
        if (kind.borrows() && (options.pinSnapshot() || refreshed.filter(clone -> clone.metadata().properties().containsKey(SnapshotPin.WANTED)).isPresent())) {
            properties.put(SnapshotPin.WANTED, "true");
        }
        return new IcebergClonePlan(source, target, table, existing, adopted, options.mode(), statement(), metadata, lineage, properties);
    }

    private Set<String> ancestors()
    {
        return Sets.union(Set.of(source.table().id()), IcebergLineage.of(source.table()).map(Lineage::ancestors).orElse(Set.of()));
    }

    private void checkApartFromSource(StoragePath location)
    {
        for (StoragePath folder : source.folders(session)) {
            if (new RealPaths(registry.storage()).overlap(location, folder)) {
                throw new TrinoException(DELTA_CLONE_LOCATION_OVERLAP, "Location %s lies in or around the source's folder %s, so one table's cleanup or DROP would take the other's files. Choose a folder apart from it"
                        .formatted(location, folder));
            }
        }
    }

    private String statement()
    {
        return EntryFolder.keyOf(SourceFormat.ICEBERG.label(), source.table().id(), source.chosen() ? Long.toString(source.snapshot().id()) : "latest", options.toString());
    }
}
