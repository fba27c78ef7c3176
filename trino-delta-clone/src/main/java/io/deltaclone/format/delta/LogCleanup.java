package io.deltaclone.format.delta;

import com.google.common.collect.Multimaps;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.kernel.CheckpointChoice;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Deletes the log files that no version within the table's log retention needs.
 */
final class LogCleanup
{
    private final TableDefinition table;
    private final LogFiles files;

    LogCleanup(Snapshot latest)
    {
        this.table = latest.definition();
        this.files = latest.log().files();
    }

    void run()
            throws IOException
    {
        // The protocol leaves a catalog-managed table's log to its catalog
        if (!table.setting(TableSetting.LOG_CLEANUP) || table.supports(TableFeature.CATALOG_MANAGED)) {
            return;
        }
        Instant cutoff = Instant.now().minus(table.setting(TableSetting.LOG_RETENTION)).truncatedTo(ChronoUnit.DAYS);
        LogListing listing = files.listFrom(0);
        if (listing.commits().isEmpty() || listing.commits().firstEntry().getValue().lastModified().isAfter(cutoff)) {
            return;
        }
        // Everything from the last expired checkpoint on stays: the versions within the retention are built on it
        Optional<CheckpointChoice> kept = new CommitClock(files, table).lastVersionUpTo(cutoff, listing.commits()).flatMap(listing::checkpointUpTo);
        if (kept.isEmpty() || kept.get().version() < table.setting(TableSetting.CHECKPOINTS_PROTECTED_BEFORE)) {
            return;
        }
        long firstKept = kept.get().version();
        // What a purge has left of its earlier commits expires with its own
        listing = files.listAllFrom(0);
        // Commits go before checkpoints, as checkpoint protection asks
        files.store().delete(listing.compactions().stream().filter(compaction -> compaction.first() <= firstKept).map(LogListing.Compaction::file).toList());
        files.store().delete(listing.commits().headMap(firstKept).values());
        files.store().delete(listing.checksums().headMap(firstKept).values());
        files.store().delete(Multimaps.filterKeys(listing.checkpointParts(), version -> version < firstKept).values());
        deleteUnusedSidecars(Multimaps.filterKeys(listing.checkpointParts(), version -> version >= firstKept).values());
    }

    private void deleteUnusedSidecars(Collection<StoredFile> keptCheckpoints)
            throws IOException
    {
        // A young sidecar may belong to a checkpoint that is still being written
        Instant settled = Instant.now().minus(Duration.ofDays(1));
        List<StoredFile> candidates = files.store().listSubfolder(LogNames.SIDECARS).stream().filter(file -> file.lastModified().isBefore(settled)).toList();
        if (!candidates.isEmpty()) {
            Set<StoragePath> used = keptCheckpoints.stream().flatMap(part -> files.sidecarsOf(part).stream()).map(StoredFile::path).collect(toImmutableSet());
            files.store().delete(candidates.stream().filter(file -> !used.contains(file.path())).toList());
        }
    }
}
