package io.deltaclone.model;

import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Between other steps, analyzes a table. Like {@link RepairSteps} it draws no random number, so a seed's history stays as it is.
 */
record AnalyzeSteps(Family family, Consumer<String> statements)
{
    private static final int INTERVAL = 16;

    Optional<Case> playSometimes(int step)
    {
        List<ModelTable> tables = family.tables().stream().filter(ModelTable::isDelta).toList();
        if (step % INTERVAL != INTERVAL - 1 || tables.isEmpty()) {
            return Optional.empty();
        }
        ModelTable table = tables.get(step / INTERVAL % tables.size());
        // Only a full count is exact. The first goes on from whatever statistics the history has left
        execute("ANALYZE " + table);
        execute("ANALYZE %s WITH (mode = 'full_refresh')".formatted(table));
        assertThat(table.hasUnrecordedCommit()).as("a commit to %s by ANALYZE", table).isFalse();

        long distinct = table.contents().rows().stream().map(List::getFirst).filter(Objects::nonNull).distinct().count();
        if (distinct == 0) {
            return Optional.empty();
        }
        MaterializedRow firstColumn = execute("SHOW STATS FOR " + table).getMaterializedRows().getFirst();
        assertThat(firstColumn.getField(2)).as("distinct values of %s", firstColumn.getField(0)).isEqualTo((double) distinct);
        return Optional.of(Case.ANALYZE_OF_ROWS);
    }

    private MaterializedResult execute(String sql)
    {
        statements.accept(sql);
        return family.catalogs.execute(sql);
    }
}
