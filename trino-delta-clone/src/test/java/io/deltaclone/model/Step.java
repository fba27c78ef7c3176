package io.deltaclone.model;

import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.testing.MaterializedResult;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One statement, and what the model expects of it. Unless a refusal is declared, it must succeed.
 */
final class Step
{
    private final String sql;
    private final Set<String> kinds = new LinkedHashSet<>();
    private final Set<ErrorCode> refusals = new HashSet<>();
    private boolean mustBeRefused;
    private Consumer<MaterializedResult> effect = _ -> {};

    Step(String template, Object... arguments)
    {
        this.sql = template.formatted(arguments);
    }

    /**
     * Its success also counts as a case of this.
     */
    Step countedIf(boolean condition, String kind)
    {
        if (condition) {
            kinds.add(kind);
        }
        return this;
    }

    Step refusedIf(boolean condition, ErrorCodeSupplier code)
    {
        mustBeRefused |= condition;
        return mayBeRefusedIf(condition, code);
    }

    /**
     * For outcomes that depend on which rows share a file.
     */
    Step mayBeRefusedIf(boolean condition, ErrorCodeSupplier code)
    {
        if (condition) {
            refusals.add(code.toErrorCode());
        }
        return this;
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

    String sql()
    {
        return sql;
    }

    Set<String> kinds()
    {
        return kinds;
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
