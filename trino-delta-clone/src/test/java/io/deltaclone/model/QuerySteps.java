package io.deltaclone.model;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.deltaclone.model.ModelTable.Change;
import io.deltaclone.model.ModelTable.Lineage;
import io.trino.spi.type.Type;
import io.trino.testing.MaterializedResult;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CHANGE_FEED_UNAVAILABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Queries whose results the model knows.
 */
record QuerySteps(Family family)
{
    Optional<Step> selectAll()
    {
        List<ModelTable> tables = family.tables();
        List<String> selects = new ArrayList<>();
        List<List<Object>> expected = new ArrayList<>();
        int widest = tables.stream().mapToInt(table -> table.contents().columns().size()).max().orElseThrow();
        for (ModelTable table : tables) {
            int missing = widest - table.contents().columns().size();
            selects.add("SELECT '%1$s', *%2$s FROM %1$s".formatted(table, ", NULL".repeat(missing)));
            List<Object> padding = Collections.nCopies(missing, null);
            table.contents().rows().forEach(row -> expected.add(concat(concat(List.of(table.toString()), row), padding)));
        }
        return Optional.of(new Step("%s", String.join(" UNION ALL ", selects)).thenCheck(result -> assertRows(result, expected)));
    }

    Optional<Step> timeTravel()
    {
        return family.anyDelta().map(table -> {
            int version = family.someVersion(table);
            return new Step("SELECT * FROM %s FOR VERSION AS OF %s", table, version)
                    .mayBeRefusedIf(version < table.oldestSafeVersion, DELTA_CLONE_FILE_MISSING)
                    .thenCheck(result -> assertHolds(table.toString(), result, table.at(version).contents()));
        });
    }

    Optional<Step> diff()
    {
        Predicate<ModelTable> knowsBase = table -> table.lineage.filter(lineage -> !table.baseIsInSource || family.tables().contains(lineage.source())).isPresent();
        return family.anyDelta(table -> knowsBase.test(table) && (family.oneIn(5) || !table.contents().equals(table.base()))).map(clone -> {
            Lineage lineage = clone.lineage.orElseThrow();
            List<List<Object>> changes = new ArrayList<>();
            clone.contents().gainedSince(clone.base()).forEach(row -> changes.add(concat(row, List.of("insert"))));
            clone.contents().lostSince(clone.base()).forEach(row -> changes.add(concat(row, List.of("delete"))));
            return new Step("SELECT * FROM %s.\"%s$diff\"", clone.name.place(), clone.name.table())
                    .mayBeRefusedIf(lineage.baseVersion() < clone.oldestSafeVersion, DELTA_CLONE_FILE_MISSING)
                    .mayBeRefusedIf(clone.changesSince(lineage.baseVersion()).contains(Change.EVERYTHING), DELTA_CLONE_NOT_COMPARABLE)
                    .countedIf(!changes.isEmpty(), Case.DIFF_WITH_ROWS)
                    .thenCheck(result -> assertRows(result, changes));
        });
    }

    Optional<Step> changeFeed()
    {
        return family.anyDelta().flatMap(table -> changeFeed(table, Math.max(table.oldestSafeVersion, family.someVersion(table) - 1)));
    }

    Optional<Step> changeFeed(ModelTable table, int since)
    {
        Name name = table.name;
        if (since == table.version() || IntStream.range(since, table.version()).anyMatch(version -> !table.at(version).contents().hasSchemaOf(table.contents()))) {
            return Optional.empty();
        }
        String call = "%s.system.table_changes('%s', '%s', %s)".formatted(name.catalog(), name.schema(), name.table(), since);
        return Optional.of(new Step("SELECT * FROM TABLE(%s)", call)
                .mayBeRefusedIf(true, DELTA_CLONE_CHANGE_FEED_UNAVAILABLE)
                .thenCheck(result -> {
                    int width = table.contents().columns().size();
                    Multiset<List<Object>> beforeAndCame = HashMultiset.create(table.at(since).contents().rows());
                    Multiset<List<Object>> nowAndWent = HashMultiset.create(table.contents().rows());
                    rows(result).forEach(row -> (Set.of("insert", "update_postimage").contains(row.get(width)) ? beforeAndCame : nowAndWent).add(row.subList(0, width)));
                    assertThat(beforeAndCame).containsExactlyInAnyOrderElementsOf(nowAndWent);
                }));
    }

    Optional<Step> listTables()
    {
        Place place = family.any().name.place();
        List<List<Object>> names = family.tables().stream()
                .filter(table -> table.name.place().equals(place))
                .map(table -> List.<Object>of(table.name.table()))
                .toList();
        return Optional.of(new Step("SHOW TABLES FROM %s", place).thenCheck(result -> assertRows(result, names)));
    }

    static void assertHolds(String table, MaterializedResult result, Contents contents)
    {
        assertThat(result.getColumnNames()).as(table).isEqualTo(contents.columns().stream().map(Contents.Column::name).toList());
        assertThat(result.getTypes().stream().map(Type::getDisplayName).toList()).as(table).isEqualTo(contents.columns().stream().map(Contents.Column::type).toList());
        assertThat(rows(result)).as(table).containsExactlyInAnyOrderElementsOf(contents.rows());
    }

    private static void assertRows(MaterializedResult result, Collection<List<Object>> expected)
    {
        assertThat(rows(result)).containsExactlyInAnyOrderElementsOf(expected);
    }

    private static List<List<Object>> rows(MaterializedResult result)
    {
        return result.getMaterializedRows().stream().map(row -> row.getFields().stream().map(value -> value instanceof Integer number ? (Object) number.longValue() : value).toList()).toList();
    }

    private static List<Object> concat(List<Object> first, List<Object> second)
    {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
