package io.deltaclone.model;

import io.deltaclone.model.ModelTable.Change;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;

/**
 * Statements that move or delete files, and must change no living table's rows.
 */
record UpkeepSteps(Family family)
{
    Optional<Step> optimize()
    {
        ModelTable table = family.any();
        return Optional.of(new Step("ALTER TABLE %s EXECUTE optimize", table.name).then(() -> table.commit(Change.COMPACTION)));
    }

    Optional<Step> detach()
    {
        return family.mostly(table -> table.lineage.isPresent()).map(table -> {
            boolean all = !family.oneIn(3);
            return new Step("ALTER TABLE %s EXECUTE detach(scope => '%s')", table.name, all ? "all" : "at_risk").then(() -> {
                table.commit(Change.NOTHING);
                if (all) {
                    table.oldestSafeVersion = table.version();
                }
            });
        });
    }

    Optional<Step> vacuum()
    {
        // A source that has changed is the one with files to lose
        ModelTable table = family.any(source -> !source.changesSince(source.oldestSafeVersion).isEmpty() && family.hasDescendant(source))
                .filter(_ -> !family.oneIn(4))
                .orElseGet(family::any);
        boolean failForClones = family.oneIn(8);
        return Optional.of(new Step("CALL system.vacuum('%s', '%s', '0s', '%s')", family.schema, table.name, failForClones ? "fail" : "keep")
                .mayBeRefusedIf(failForClones, DELTA_CLONE_FILES_IN_USE)
                .then(() -> table.oldestSafeVersion = table.version()));
    }

    Optional<Step> rename()
    {
        ModelTable table = family.any();
        String name = family.freeName();
        return Optional.of(new Step("ALTER TABLE %s RENAME TO %s", table.name, name).then(() -> table.name = name));
    }

    Optional<Step> expire()
    {
        return family.any(table -> table.lineage.isPresent()).map(table -> new Step("ALTER TABLE %s SET PROPERTIES expires_at = '2020-01-01'", table.name).then(() -> {
            table.expired = true;
            table.commit(Change.NOTHING);
        }));
    }

    Optional<Step> drop()
    {
        return Optional.of(family.any()).filter(_ -> family.tables().size() > 2).map(this::drop);
    }

    Step drop(ModelTable table)
    {
        return new Step("DROP TABLE %s", table.name).then(() -> family.remove(table));
    }

    Optional<Step> maintain()
    {
        return Optional.of(new Step("CALL system.maintain_clones('%s')", family.schema).then(() -> {
            family.tables().stream().filter(table -> table.expired).forEach(family::remove);
            family.tables().forEach(table -> table.commit(Change.NOTHING));
        }));
    }
}
