package io.deltaclone.operation.health;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.iceberg.SourceGuards;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.HeldFile;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.lineage.SourceFormat;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How far a clone of any format depends on other tables, and whether they and its own folder still keep what it reads. It looks at live
 * files only, and reads none. Not thread-safe.
 */
public final class CloneHealth
{
    public enum Status
    {
        HEALTHY,
        UNPROTECTED,
        AT_RISK,
        BROKEN,
        INDEPENDENT,
        UNKNOWN,
        ABANDONED,
    }

    /**
     * @param safeUntil the earliest time at which another engine's cleanup may take a file, going by the lenders' retention
     * @param reason what is wrong, and what to do about it
     */
    public record Report(
            long ownBytes,
            FileTotals borrowed,
            long filesAtRisk,
            Optional<Instant> safeUntil,
            Status status,
            Optional<String> reason) {}

    private final OpenTable clone;
    private final Function<StoragePath, Lender> opener;
    private final Lenders lenders;
    private final OwnFolder own;
    private final Map<StoragePath, Lender> opened = new HashMap<>();
    private long ownBytes;
    private FileTotals borrowed = FileTotals.NONE;
    private long filesAtRisk;
    private Optional<StoragePath> lost = Optional.empty();
    private Optional<String> exposure = Optional.empty();

    CloneHealth(OpenTable clone, Set<StoragePath> knownLenders, Function<StoragePath, Lender> opener)
    {
        this.clone = clone;
        this.opener = opener;
        this.lenders = new Lenders(clone.storage(), clone.root(), knownLenders);
        this.own = new OwnFolder(clone);
    }

    /**
     * Whether a borrowed file is one that its table has removed, and that is still there to be copied.
     */
    public boolean canBeRescued(StoragePath file)
    {
        StoragePath lent = lenders.lent(file);
        return lenderOf(lent).hasRemoved(lent) && lenderOf(lent).stored().contains(lent);
    }

    public Report report()
    {
        try (Stream<HeldFile> files = clone.heldFiles()) {
            files.forEach(this::count);
        }
        if (lost.isPresent()) {
            return new Report(ownBytes, borrowed, filesAtRisk, Optional.empty(), Status.BROKEN, Optional.of(
                    "%s is gone or has been overwritten. %s".formatted(lost.get(), clone.format() == SourceFormat.DELTA
                            ? "Run ALTER TABLE ... EXECUTE repair, or restore it from a backup"
                            : "Restore it from a backup")));
        }
        if (clone instanceof OpenIcebergTable iceberg && SourceGuards.endangersLenders(iceberg.table().metadata())) {
            return report(
                    Status.AT_RISK,
                    "It has lost gc.enabled=false, so some engines would delete its source's files. Call maintain_clones");
        }
        if (filesAtRisk > 0) {
            return report(Status.AT_RISK, "The source has removed files that it borrows. " + (clone.format() == SourceFormat.DELTA
                    ? "Call maintain_clones before safe_until"
                    : "To keep those rows, make a deep_clone of it before safe_until"));
        }
        if (exposure.isPresent()) {
            return report(Status.UNPROTECTED, exposure.get());
        }
        return new Report(ownBytes, borrowed, 0, safeUntil(), borrowed.files() > 0 ? Status.HEALTHY : Status.INDEPENDENT, Optional.empty());
    }

    /**
     * After {@link #report}: whether what it has found wrong could also come of a look at a lender that is older than the clone's version.
     * The lender's newer files would then seem to be removed or lost.
     */
    boolean needsNewLook()
    {
        return lost.isPresent() || opened.values().stream().anyMatch(lender -> lender instanceof Lender.Delta delta
                && !delta.atRisk().isEmpty()
                && clone.lineage().filter(lineage -> SourceStates.hasReached(delta.table(), lineage)).isEmpty());
    }

    private Report report(Status status, String reason)
    {
        return new Report(ownBytes, borrowed, filesAtRisk, safeUntil(), status, Optional.of(reason));
    }

    private Optional<Instant> safeUntil()
    {
        return opened.values().stream().flatMap(lender -> lender.safeUntil().stream()).min(Comparator.naturalOrder());
    }

    private void count(HeldFile held)
    {
        boolean ownsData = !Lenders.isBorrowed(clone.root(), held.paths().getFirst());
        ownBytes += ownsData ? held.size() : 0;
        for (StoragePath file : held.paths()) {
            if (lost.isEmpty() && clone.root().contains(file) && !own.has(file, held.size())) {
                lost = Optional.of(file);
            }
        }
        List<StoragePath> lent = held.paths().stream().filter(file -> Lenders.isBorrowed(clone.root(), file)).map(lenders::lent).toList();
        if (lent.isEmpty()) {
            return;
        }
        borrowed = borrowed.plusFile(ownsData ? 0 : held.size());
        StoragePath data = lent.getFirst();
        if (!ownsData && held.stamp().filter(stamp -> lenderOf(data).stored().wasOverwritten(data, stamp)).isPresent()) {
            lost = Optional.of(data);
        }
        boolean atRisk = false;
        for (StoragePath file : lent) {
            Lender lender = lenderOf(file);
            if (!lender.stored().contains(file)) {
                lost = Optional.of(file);
            }
            if (lender.hasRemoved(file)) {
                lender.risk(file);
                atRisk = true;
            }
            exposure = exposure.or(() -> lender.exposure(file));
        }
        filesAtRisk += atRisk ? 1 : 0;
    }

    private Lender lenderOf(StoragePath lentFile)
    {
        return opened.computeIfAbsent(lenders.lenderOf(lentFile), opener);
    }
}
