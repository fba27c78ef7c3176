package io.deltaclone.model;

import io.deltaclone.model.Family.Dropped;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_RECOVERABLE;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * DROP, and its undoing.
 */
record DropSteps(Family family)
{
    private static final String RETENTION = "SET SESSION %s.drop_retention = '1d'; ";

    Optional<Step> drop()
    {
        return Optional.of(family.any()).filter(_ -> family.tables().size() > 2).map(this::drop);
    }

    Step drop(ModelTable table)
    {
        return table.isDelta() ? dropDelta("", table).then(() -> family.remove(table)) : new IcebergSteps(family).drop(table);
    }

    /**
     * Its lenders often lose files or go before it comes back.
     */
    Optional<Step> dropWithRetention()
    {
        return family.anyDelta(table -> livingLender(table).isPresent())
                .or(() -> family.anyDelta(_ -> family.tables().size() > 1))
                .map(table -> dropDelta(RETENTION.formatted(table.name.catalog()), table)
                        .then(() -> family.keepRecoverable(table, "drop"))
                        .followedBy(Move.DROP, () -> livingLender(table).filter(_ -> !family.oneIn(3)).map(this::drop))
                        .followedBy(Move.UNDROP, () -> undrop(table).filter(_ -> family.oneIn(2))));
    }

    private Optional<ModelTable> livingLender(ModelTable borrower)
    {
        return family.anyDelta(borrower.lenders::contains);
    }

    private Step dropDelta(String setting, ModelTable table)
    {
        return new UpkeepSteps(family).countBorrowers(new Step("%sDROP TABLE %s", setting, table), table, Case.DROP_BESIDE_HEALTHY_CLONE);
    }

    Optional<Step> undrop()
    {
        if (family.oneIn(8)) {
            return Optional.of(undrop(family.freeName(family.any().name.place())));
        }
        return family.anyOf(family.recoverable()).flatMap(dropped -> undrop(dropped.table()));
    }

    /**
     * Another that was dropped later under its name comes back in its place.
     */
    Optional<Step> undrop(ModelTable table)
    {
        boolean recoverable = family.recoverable().stream().anyMatch(dropped -> dropped.table() == table);
        return recoverable && !family.isFull() ? Optional.of(undrop(table.name)) : Optional.empty();
    }

    private Step undrop(Name name)
    {
        boolean renames = family.named(name).isPresent() ? !family.oneIn(5) : family.oneIn(4);
        Name target = renames ? family.freeName(family.oneIn(3) ? family.otherSchema(name.place()) : name.place()) : name;
        String newName = renames ? ", new_name => '%s.%s'".formatted(target.schema(), target.table()) : "";
        Step step = new Step("CALL %s.system.undrop_table(table_name => '%s.%s'%s)", name.catalog(), name.schema(), name.table(), newName);
        List<Dropped> candidates = family.recoverable().stream().filter(dropped -> dropped.table().name.equals(name)).toList();
        if (candidates.isEmpty()) {
            return step.refusedIf(true, DELTA_CLONE_NOT_RECOVERABLE);
        }
        Dropped latest = candidates.getLast();
        ModelTable table = latest.table();
        return step.refusedIf(family.named(target).isPresent(), TABLE_ALREADY_EXISTS)
                .countedIf(latest.operation().equals("expire"), Case.UNDROP_AFTER_EXPIRY)
                .countedIf(latest.operation().equals("prune"), Case.UNDROP_AFTER_PRUNE)
                .countedIf(!table.isDelta(), Case.UNDROP_OF_ICEBERG_CLONE)
                .then(() -> {
                    family.recover(latest, target);
                    // Or the next upkeep would drop it again
                    ExpirySteps.clearExpiry(table);
                });
    }
}
