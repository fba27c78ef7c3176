package io.deltaclone.model;

import io.trino.execution.Failure;
import io.trino.spi.ErrorCode;
import io.trino.testing.QueryFailedException;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One seed's statements on a family of tables, from the first CREATE to the last DROP.
 */
final class History
{
    private final ModelCatalogs catalogs;
    private final long seed;
    private final Family family;
    private final Tally tally;
    private final int earlierSteps;
    private final Consumer<List<ModelTable>> afterEachStep;
    private final List<String> statements = new ArrayList<>();

    /**
     * @param afterEachStep sees the tables when they have been found to equal the model
     */
    History(ModelCatalogs catalogs, long seed, Tally tally, Consumer<List<ModelTable>> afterEachStep)
    {
        this.catalogs = catalogs;
        this.seed = seed;
        this.family = new Family(seed, catalogs);
        this.tally = tally;
        this.earlierSteps = tally.steps();
        this.afterEachStep = afterEachStep;
    }

    /**
     * Plays one deck of moves.
     */
    void play()
    {
        try {
            play(family.withIceberg ? Move.CREATE_ICEBERG : Move.CREATE);
            play(Move.SHALLOW_CLONE);
            for (Move move : Move.shuffledDeck(family)) {
                if (move.needsIceberg() && family.tables().stream().allMatch(ModelTable::isDelta)) {
                    makeRoom(Move.CREATE_ICEBERG);
                    play(Move.CREATE_ICEBERG);
                }
                if (move.newTables() > 1 || move.needsIceberg() || family.oneIn(2)) {
                    makeRoom(move);
                }
                play(family.tables().isEmpty() ? Move.CREATE : move);
            }
            family.anyDelta().ifPresent(table -> {
                new BranchSteps(family, statements::add).play(table);
                new AsIcebergSteps(catalogs, seed, table, statements::add).play(table.name);
            });
            family.tables().stream().filter(ModelTable::isDelta).forEach(table -> take(Move.VACUUM, new UpkeepSteps(family).purge(table)));
            dropEverything();
            catalogs.assertEmpty();
        }
        catch (AssertionError | RuntimeException | IOException e) {
            String report = "The history of seed %s failed at its last statement: %s\n\n%s";
            throw new AssertionError(catalogs.shorten(report.formatted(seed, e.getMessage(), String.join(";\n", statements))), e);
        }
    }

    private void makeRoom(Move move)
    {
        while (!family.hasRoomFor(move.newTables())) {
            ModelTable table = family.anyDelta(_ -> move.needsIceberg()).orElseGet(family::any);
            take(Move.DROP, new DropSteps(family).drop(table));
        }
    }

    // The day for which a table stays recoverable can't be waited out, so it is brought back and dropped for good.
    private void dropEverything()
    {
        DropSteps drops = new DropSteps(family);
        while (family.livingAndRecoverable().findAny().isPresent()) {
            if (family.tables().isEmpty()) {
                take(Move.UNDROP, drops.undrop(family.pick(family.recoverable()).table()).orElseThrow());
            }
            else {
                take(Move.DROP, drops.drop(family.any()));
            }
        }
        // A catalog learns only in its upkeep that the Iceberg connector has dropped a clone, and another's upkeep may have come first
        for (int round = 0; round < (family.withIceberg ? 2 : 1); round++) {
            catalogs.names().forEach(catalog -> take(Move.MAINTAIN, new ExpirySteps(family).maintain(catalog)));
        }
    }

    private void play(Move move)
    {
        move.plan(family).ifPresent(step -> take(move, step));
    }

    private void take(Move move, Step step)
    {
        boolean succeeded = execute(move, step);
        family.livingAndRecoverable()
                .forEach(table -> assertThat(table.hasUnrecordedCommit()).as("%s has a commit too many", table).isFalse());
        if (!move.isQuery()) {
            Audit audit = new Audit(family);
            audit.checkTables();
            if (move.endangersOldVersions()) {
                audit.checkOldestVersions();
            }
            Optional<ModelTable> broken = family.tables().stream().filter(table -> table.broken == Certainty.YES).findFirst();
            if (broken.isPresent()) {
                take(Move.DROP, new DropSteps(family).drop(broken.get()));
                // The sequels may be about a table that has gone
                return;
            }
            // Counted from this history's start, so that its seed alone repeats it
            int taken = tally.steps() - earlierSteps;
            new RepairSteps(family, statements::add).playSometimes(taken).ifPresent(tally::met);
            new AnalyzeSteps(family, statements::add).playSometimes(taken).ifPresent(tally::met);
            afterEachStep.accept(family.tables());
        }
        if (succeeded) {
            step.sequels().forEach(sequel -> sequel.planner().get().ifPresent(next -> take(sequel.move(), next)));
        }
    }

    private boolean execute(Move move, Step step)
    {
        statements.add(step.sql());
        try {
            step.succeeded(catalogs.execute(step.sql()));
            tally.succeeded(move, step.casesOfSuccess());
            return true;
        }
        catch (QueryFailedException e) {
            ErrorCode code = ((Failure) e.getCause()).getFailureInfo().errorCode();
            if (!step.allows(code)) {
                throw new AssertionError("it was refused with %s: %s".formatted(code.getName(), e.getMessage()), e);
            }
            statements.add(statements.removeLast() + " /* " + code.getName() + " */");
            tally.refused(move, code, step.casesOfRefusal());
            return false;
        }
    }
}
