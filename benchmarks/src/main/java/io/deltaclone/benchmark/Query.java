package io.deltaclone.benchmark;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

import static io.deltaclone.benchmark.Step.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Makes contestants of queries, and checks every answer.
 */
final class Query
{
    private Query() {}

    static Contestant contestant(String name, Trino trino, Runs runs, String sql, List<List<Object>> expected)
    {
        AtomicReference<List<List<Object>>> answer = new AtomicReference<>();
        return new Contestant(name, runs, trino::forgetLogs, NOTHING, () -> answer.set(trino.sql(sql)), () -> assertThat(answer.get())
                .as("%s: %s", name, sql)
                .isNotEmpty()
                .usingRecursiveComparison()
                // Sums of doubles depend on the order of the rows.
                .withEqualsForType((left, right) -> Math.abs(left - right) <= 1e-9 * Math.abs(right), Double.class)
                .isEqualTo(expected));
    }
}
