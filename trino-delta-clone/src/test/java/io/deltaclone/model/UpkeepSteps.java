package io.deltaclone.model;

import io.deltaclone.model.ModelTable.Change;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Statements that move or delete files, and must change no table's rows.
 */
record UpkeepSteps(Family family)
{
    Optional<Step> optimize()
    {
        return Optional.of(optimize(family.any()));
    }

    Step optimize(ModelTable table)
    {
        return new Step("ALTER TABLE %s EXECUTE optimize", table).then(() -> table.commit(Change.COMPACTION));
    }

    Optional<Step> detach()
    {
        return family.mostly(table -> table.isDelta() && table.lineage.isPresent()).map(table -> {
            boolean all = !family.oneIn(3);
            return new Step("ALTER TABLE %s EXECUTE detach(scope => '%s')", table, all ? "all" : "at_risk").then(() -> {
                if (all) {
                    table.lenders = Set.of();
                }
                recordCopies(table);
                if (all) {
                    table.oldestSafeVersion = table.version();
                }
            });
        });
    }

    static void recordCopies(ModelTable table)
    {
        if (table.deep == Certainty.NO) {
            table.deep = Certainty.MAYBE;
        }
        table.commit(Change.NOTHING);
    }

    Optional<Step> vacuum()
    {
        // A lender that has changed is the one with files to lose
        return family.anyDelta(lender -> !lender.changesSince(lender.oldestSafeVersion).isEmpty() && family.hasBorrower(lender))
                .filter(_ -> !family.oneIn(4))
                .or(family::anyDelta)
                .map(this::vacuum);
    }

    Step vacuum(ModelTable table)
    {
        boolean failForClones = family.oneIn(8);
        Name name = table.name;
        String onClones = failForClones ? "fail" : "keep";
        Step step = new Step("CALL %s.system.vacuum('%s', '%s', '0s', '%s')", name.catalog(), name.schema(), name.table(), onClones);
        return countBorrowers(step, table, Case.VACUUM_BESIDE_HEALTHY_CLONE)
                .mayBeRefusedIf(failForClones, DELTA_CLONE_FILES_IN_USE)
                .then(() -> table.oldestSafeVersion = table.version());
    }

    /**
     * Only for the end of a history: the model does not know what a purged clone may no longer do.
     */
    Step purge(ModelTable table)
    {
        return new Step("ALTER TABLE %s EXECUTE purge(on_clones => 'keep')", table).then(() -> {
            table.lenders = Set.of();
            // The first of its two commits is left out if no file needs rewriting
            table.commit(Change.COMPACTION);
            table.commit(Change.NOTHING);
            table.oldestSafeVersion = table.version();
            assertThatThrownBy(() -> family.catalogs.scan(table.name, table.version() - 1)).hasMessageContaining("has no version");
        });
    }

    Step countBorrowers(Step cleanup, ModelTable lender, Case besideHealthyClone)
    {
        List<ModelTable> borrowers = family.livingAndRecoverable().filter(table -> table.lenders.contains(lender)).toList();
        String twoOn = family.catalogs.after(family.catalogs.after(lender.name.catalog()));
        boolean healthy = borrowers.stream().anyMatch(table -> family.isLiving(table) && table.isCalledHealthy());
        boolean distant = borrowers.stream().anyMatch(table -> table.name.catalog().equals(twoOn));
        return cleanup.countedIf(healthy, besideHealthyClone)
                .countedIf(distant, Case.CLEANUP_BESIDE_CLONE_TWO_CATALOGS_ON)
                .countedIf(!borrowers.stream().allMatch(family::isLiving), Case.CLEANUP_BESIDE_RECOVERABLE_CLONE);
    }
}
