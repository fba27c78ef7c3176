package io.deltaclone.model.merge;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The queries that show a clone's changes, its conflicts and what a merge did.
 */
record Reports(Pair pair)
{
    private static final String SIDE = "_side";

    void checkDiff()
    {
        Multiset<Row> expected = pair.clone.state().changesSince(pair.base);
        pair.query("SELECT * FROM \"dev$diff\"", pair.unlessVacuumed()).ifPresent(result -> {
            assertThat(Row.allOf(result)).containsExactlyInAnyOrderElementsOf(expected);
            pair.countIf(!expected.isEmpty(), Situation.DIFF_WITH_ROWS);
        });
    }

    void checkChanges()
    {
        State clone = pair.clone.state();
        Set<Object> keys = clone.keysChangedSince(pair.base);
        if (!pair.keyed || clone.repeatsAny(keys) || pair.base.repeatsAny(keys)) {
            return;
        }
        String sql =
                """
                SELECT id, _change_type, _before.v old_v, _before.p old_p, _after.v new_v, _after.p new_p, \
                IF(_change_type = 'update', array_join(array_sort(_changed_columns), ',')) changed FROM "dev$changes\"""";
        pair.query(sql, pair.unlessVacuumed()).ifPresent(result -> {
            List<Row> expected = keys.stream().map(key -> Row.of(result.getColumnNames(), change(key))).toList();
            assertThat(Row.allOf(result)).containsExactlyInAnyOrderElementsOf(expected);
            pair.countIf(expected.stream().anyMatch(row -> row.get("changed") != null), Situation.CHANGES_WITH_UPDATE);
        });
    }

    private List<Object> change(Object key)
    {
        Row none = new Row(Map.of());
        Row before = Iterables.getOnlyElement(pair.base.rowsOf(key), none);
        Row after = Iterables.getOnlyElement(pair.clone.state().rowsOf(key), none);
        String type = before == none ? "insert" : after == none ? "delete" : "update";
        String changed = pair.clone.state().columns().stream()
                .filter(column -> !Objects.equals(before.get(column), after.get(column)))
                .collect(joining(","));
        String ofUpdate = type.equals("update") ? changed : null;
        return Arrays.asList(key, type, before.get("v"), before.get("p"), after.get("v"), after.get("p"), ofUpdate);
    }

    void checkConflicts()
    {
        ThreeWay merge = pair.mergeInto(pair.source);
        if (merge.touchesRepeatedKey() || pair.isPublishUndone()) {
            return;
        }
        Predicate<Row> conflicts = merge.isByKey() ? row -> merge.conflictingKeys().contains(row.key()) : merge.overdrawn()::contains;
        pair.query("SELECT * FROM \"dev$conflicts\"", pair.unlessVacuumed()).ifPresent(result -> {
            List<Row> expected = Map.of("base", merge.base(), "clone", merge.incoming(), "source", merge.target()).entrySet().stream()
                    .flatMap(side -> side.getValue().rows().stream().filter(conflicts).map(row -> row.with(SIDE, side.getKey())))
                    .map(row -> row.only(result.getColumnNames()))
                    .toList();
            assertThat(result.getColumnNames()).containsAll(pair.clone.state().columns()).endsWith(SIDE);
            assertThat(Row.allOf(result)).containsExactlyInAnyOrderElementsOf(expected);
        });
    }

    /**
     * The source's feed must hold the net rows and no others.
     */
    void checkFeedSince(int version)
    {
        if (pair.source.version() == version) {
            return;
        }
        State now = pair.source.state();
        String sql = "SELECT %s, _change_type FROM TABLE(system.table_changes('%s', 'src', %s))"
                .formatted(String.join(", ", now.columns()), pair.schema, version);
        Multiset<Row> expected = now.changesSince(pair.source.commits.get(version).state());
        assertThat(Row.allOf(pair.query(sql, Refusals.NONE).orElseThrow())).containsExactlyInAnyOrderElementsOf(expected);
        pair.countIf(!expected.isEmpty(), Situation.FEED_OF_A_MERGE);
    }
}
