package io.deltaclone.model;

import io.deltaclone.model.ModelTable.Format;

import java.util.Optional;
import java.util.function.Predicate;

import static io.trino.spi.StandardErrorCode.GENERIC_INTERNAL_ERROR;

/**
 * Iceberg clones, and the cleanups of Trino's Iceberg connector, which knows of no claim.
 */
record IcebergSteps(Family family)
{
    Optional<Step> cloneToIceberg()
    {
        return family.any(table -> !table.isDelta())
                .flatMap(source -> new CloneSteps(family).create(source, Format.ICEBERG, family.oneIn(4) ? Depth.DEEP : Depth.SHALLOW));
    }

    /**
     * What a tool such as dbt does to a shallow clone. It takes away the property that kept the clone's cleanups off its source's files.
     */
    Optional<Step> replaceClone()
    {
        return family.any(table -> !table.isDelta() && !table.lenders.isEmpty()).map(clone -> new RowSteps(family).createOrReplace(clone)
                .followedBy(Move.EXPIRE_SNAPSHOTS, () -> Optional.of(expireSnapshots(clone)).filter(_ -> !family.oneIn(3)))
                .followedBy(Move.DROP, () -> Optional.of(new DropSteps(family).drop(clone)).filter(_ -> family.oneIn(2))));
    }

    /**
     * A lender rewrites files that were borrowed, and expires the snapshots that had them.
     */
    Optional<Step> rewriteLender()
    {
        return family.any(table -> !table.isDelta() && family.hasBorrower(table))
                .flatMap(lender -> new RowSteps(family).delete(lender).map(delete -> delete
                        .followedBy(Move.OPTIMIZE, () -> Optional.of(new UpkeepSteps(family).optimize(lender)))
                        .followedBy(Move.EXPIRE_SNAPSHOTS, () -> Optional.of(expireSnapshots(lender)))));
    }

    Optional<Step> expireSnapshots()
    {
        return family.any(table -> !table.isDelta()).map(this::expireSnapshots);
    }

    private Step expireSnapshots(ModelTable table)
    {
        boolean guarded = table.lineage.isPresent() && table.depth.borrows();
        boolean pinnedBehind = family.tables().stream().anyMatch(clone -> clone.pinned == Certainty.YES && clone.isCalledHealthy()
                && clone.source() == table && !table.contents().lostSince(clone.base()).isEmpty());
        return new Step("ALTER TABLE %s EXECUTE expire_snapshots(retention_threshold => '0s')", table)
                // Iceberg's library refuses while gc.enabled is false, with no code of Trino's
                .refusedIf(Certainty.between(guarded, !table.lendersOfAllVersions().isEmpty()), GENERIC_INTERNAL_ERROR)
                .countedIf(pinnedBehind, Case.SNAPSHOT_EXPIRY_BESIDE_PINNED_CLONE)
                .countedIf(isReplacedClone(table), Case.CLEANUP_OF_REPLACED_ICEBERG_CLONE)
                .then(() -> expose(table, clone -> !clone.isCalledHealthy()));
    }

    Optional<Step> removeOrphanFiles()
    {
        return family.any(table -> !table.isDelta())
                .map(table -> new Step("ALTER TABLE %s EXECUTE remove_orphan_files(retention_threshold => '0s')", table)
                        .then(() -> expose(table, clone -> !clone.isCalledHealthy())));
    }

    /**
     * No pin helps against it. It must take no file outside the table's own folder.
     */
    Step drop(ModelTable table)
    {
        return new Step("DROP TABLE %s", table).countedIf(isReplacedClone(table), Case.CLEANUP_OF_REPLACED_ICEBERG_CLONE).then(() -> {
            family.remove(table);
            expose(table, _ -> true);
        });
    }

    private boolean isReplacedClone(ModelTable table)
    {
        return table.lineage.isEmpty() && table.lendersOfAllVersions().stream().anyMatch(family::isLiving);
    }

    private void expose(ModelTable lender, Predicate<ModelTable> mayBreak)
    {
        family.livingAndRecoverable().filter(table -> table.lendersOfAllVersions().contains(lender)).forEach(table -> {
            // A pin holds one snapshot, not those of the clone's earlier versions
            table.oldestSafeVersion = table.version();
            if (table.lenders.contains(lender) && table.broken == Certainty.NO && mayBreak.test(table)) {
                table.broken = Certainty.MAYBE;
            }
        });
    }
}
