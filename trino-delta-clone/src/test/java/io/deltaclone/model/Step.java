package io.deltaclone.model;

import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.testing.MaterializedResult;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One statement, and what the model expects of it. Unless a refusal is declared, it must succeed.
 */
final class Step
{
    private final String sql;
    private final Set<Case> casesOfSuccess = EnumSet.noneOf(Case.class);
    private final Set<Case> casesOfRefusal = EnumSet.noneOf(Case.class);
    private final Set<ErrorCode> refusals = new HashSet<>();
    private final List<Sequel> sequels = new ArrayList<>();
    private boolean mustBeRefused;
    private Consumer<MaterializedResult> effect = _ -> {};

    /**
     * A step that is planned once those before it have been taken.
     */
    record Sequel(Move move, Supplier<Optional<Step>> planner) {}

    Step(String template, Object... arguments)
    {
        this.sql = template.formatted(arguments);
    }

    Step countedIf(boolean condition, Case ofSuccess)
    {
        if (condition) {
            casesOfSuccess.add(ofSuccess);
        }
        return this;
    }

    Step refusalCountedIf(boolean condition, Case ofRefusal)
    {
        if (condition) {
            casesOfRefusal.add(ofRefusal);
        }
        return this;
    }

    Step refusedIf(Certainty condition, ErrorCodeSupplier code)
    {
        mustBeRefused |= condition == Certainty.YES;
        if (condition != Certainty.NO) {
            refusals.add(code.toErrorCode());
        }
        return this;
    }

    Step refusedIf(boolean condition, ErrorCodeSupplier code)
    {
        return refusedIf(Certainty.of(condition), code);
    }

    /**
     * For outcomes that depend on which rows share a file.
     */
    Step mayBeRefusedIf(boolean condition, ErrorCodeSupplier code)
    {
        return refusedIf(Certainty.between(false, condition), code);
    }

    Step then(Runnable change)
    {
        return thenCheck(_ -> change.run());
    }

    Step thenCheck(Consumer<MaterializedResult> check)
    {
        effect = effect.andThen(check);
        return this;
    }

    /**
     * For a series of steps that a shuffled deck would hardly ever deal. It goes on only if this one succeeds.
     */
    Step followedBy(Move move, Supplier<Optional<Step>> planner)
    {
        sequels.add(new Sequel(move, planner));
        return this;
    }

    String sql()
    {
        return sql;
    }

    Set<Case> casesOfSuccess()
    {
        return casesOfSuccess;
    }

    Set<Case> casesOfRefusal()
    {
        return casesOfRefusal;
    }

    List<Sequel> sequels()
    {
        return sequels;
    }

    boolean allows(ErrorCode refusal)
    {
        return refusals.contains(refusal);
    }

    void succeeded(MaterializedResult result)
    {
        assertThat(mustBeRefused).as("it should have been refused with one of %s", refusals).isFalse();
        effect.accept(result);
    }
}
