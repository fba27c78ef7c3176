package io.deltaclone.model;

import io.trino.execution.Failure;
import io.trino.spi.ErrorCode;
import io.trino.testing.QueryFailedException;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One seed's statements on a family of tables, from the first CREATE to the last DROP.
 */
final class History
{
    private final ModelCatalog catalog;
    private final long seed;
    private final Family family;
    private final Tally tally;
    private final List<String> statements = new ArrayList<>();

    History(ModelCatalog catalog, long seed, Tally tally)
    {
        this.catalog = catalog;
        this.seed = seed;
        this.family = new Family(seed, catalog.schema(), catalog::folderOf);
        this.tally = tally;
    }

    /**
     * Plays one deck of moves.
     *
     * @param afterEachStep sees the tables when they have been found to equal the model
     */
    void play(Consumer<List<ModelTable>> afterEachStep)
    {
        try {
            play(Move.CREATE, afterEachStep);
            play(Move.SHALLOW_CLONE, afterEachStep);
            for (Move move : Move.shuffledDeck(family.random)) {
                if (move.needsRoom() && family.isFull() && family.oneIn(2)) {
                    play(Move.DROP, afterEachStep);
                }
                play(family.tables().isEmpty() ? Move.CREATE : move, afterEachStep);
            }
            UpkeepSteps upkeep = new UpkeepSteps(family);
            while (!family.tables().isEmpty()) {
                take(Move.DROP, upkeep.drop(family.any()));
            }
            take(Move.MAINTAIN, upkeep.maintain().orElseThrow());
            catalog.assertEmpty();
        }
        catch (AssertionError | RuntimeException | IOException e) {
            String script = String.join(";\n", statements).replace(family.schema, "s");
            throw new AssertionError("The history of seed %s failed at its last statement: %s\n\n%s".formatted(seed, e.getMessage(), script), e);
        }
    }

    private void play(Move move, Consumer<List<ModelTable>> afterEachStep)
    {
        move.plan(family).ifPresent(step -> {
            take(move, step);
            if (!move.isQuery()) {
                afterEachStep.accept(family.tables());
            }
        });
    }

    private void take(Move move, Step step)
    {
        statements.add(step.sql());
        try {
            step.succeeded(catalog.execute(step.sql()));
            tally.succeeded(move, step.kinds());
        }
        catch (QueryFailedException e) {
            ErrorCode code = ((Failure) e.getCause()).getFailureInfo().errorCode();
            if (!step.allows(code)) {
                throw new AssertionError("it was refused with %s: %s".formatted(code.getName(), e.getMessage()), e);
            }
            statements.add(statements.removeLast() + " /* " + code.getName() + " */");
            tally.refused(move, code);
        }
        family.tables().forEach(table -> assertThat(table.hasUnrecordedCommit()).as("%s has a commit too many", table.name).isFalse());
        if (!move.isQuery()) {
            family.tables().forEach(table -> QuerySteps.assertHolds(table.name, catalog.scan(table.name), table.contents()));
        }
        if (move.deletesFiles()) {
            family.tables().stream().filter(table -> table.oldestSafeVersion < table.version()).forEach(table ->
                    QuerySteps.assertHolds(table.name + " as it was", catalog.scan(table.name, table.oldestSafeVersion), table.at(table.oldestSafeVersion).contents()));
        }
    }
}
