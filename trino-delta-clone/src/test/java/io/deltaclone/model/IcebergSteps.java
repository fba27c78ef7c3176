package io.deltaclone.model;

import io.deltaclone.model.CloneSteps.Request;
import io.deltaclone.model.ModelTable.Format;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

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
     * An expired clone with rows of its own is dropped by upkeep.
     */
    Optional<Step> cloneThatExpires()
    {
        return cloneBeside(Format.ICEBERG, family.oneIn(2), true, (step, clone) -> step
                .followedBy(Move.INSERT, () -> new RowSteps(family).insert(clone.get()))
                .followedBy(Move.MAINTAIN, () -> Optional.of(new ExpirySteps(family).maintain(clone.get().name.place()))));
    }

    /**
     * The source rewrites files that were borrowed, and expires the snapshots that had them.
     */
    Optional<Step> cloneAndRewriteSource()
    {
        return cloneBeside(family.pick(List.of(Format.values())), !family.oneIn(3), false, (step, clone) -> step
                .followedBy(Move.DELETE, () -> new RowSteps(family).deleteSomeRow(clone.get().source()))
                .followedBy(Move.OPTIMIZE, () -> Optional.of(new UpkeepSteps(family).optimize(clone.get().source())))
                .followedBy(Move.EXPIRE_SNAPSHOTS, () -> Optional.of(expireSnapshots(clone.get().source()))));
    }

    /**
     * What a tool such as dbt does to a shallow clone. It takes away the property that kept the clone's cleanups off its source's files.
     */
    Optional<Step> cloneAndOverwrite()
    {
        return cloneBeside(Format.ICEBERG, family.oneIn(2), false, (step, clone) -> step
                .followedBy(Move.REPLACE, () -> Optional.of(new CloneSteps(family).replaceFromSource(clone.get())))
                .followedBy(Move.CREATE_OR_REPLACE, () -> Optional.of(new RowSteps(family).createOrReplace(clone.get())))
                .followedBy(Move.EXPIRE_SNAPSHOTS, () -> Optional.of(expireSnapshots(clone.get())).filter(_ -> !family.oneIn(3)))
                .followedBy(Move.DROP, () -> Optional.of(drop(clone.get())).filter(_ -> family.oneIn(2))));
    }

    // A shallow clone in its source's schema, mostly of a table that owns its files.
    private Optional<Step> cloneBeside(Format format, boolean pins, boolean expires, BiFunction<Step, Supplier<ModelTable>, Step> series)
    {
        return family.any(table -> !table.isDelta() && table.lenders.isEmpty() && !family.oneIn(6))
                .or(() -> family.any(table -> !table.isDelta()))
                .filter(_ -> !family.isFull())
                .map(source -> {
                    Name name = family.freeName(source.name.place());
                    Request request = new Request(source, source.version(), name, format, Depth.SHALLOW, pins, expires);
                    return series.apply(new CloneSteps(family).create(request), () -> family.named(name).orElseThrow());
                });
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
