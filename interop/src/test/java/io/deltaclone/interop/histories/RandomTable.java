package io.deltaclone.interop.histories;

import com.google.common.collect.Maps;
import io.deltaclone.interop.histories.ColumnType.Literal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/**
 * A table's columns and the source of its rows. The first column is {@code id}, which is unique and never negative.
 */
final class RandomTable
{
    // Among them the names that Parquet gives to the parts of lists and maps
    private static final List<String> NAMES = List.of("value", "key", "item", "element", "MixedCase", "a", "b", "c", "d", "e", "f", "g");

    private final Random random;
    private final Map<String, ColumnType> columns;
    private final List<String> partitionColumns;
    private int nextId;

    private RandomTable(Random random, Map<String, ColumnType> columns, List<String> partitionColumns)
    {
        this.random = random;
        this.columns = columns;
        this.partitionColumns = partitionColumns;
    }

    static RandomTable create(Random random, Predicate<ColumnType> canPartition)
    {
        List<String> names = new ArrayList<>(NAMES);
        Collections.shuffle(names, random);
        Map<String, ColumnType> columns = new LinkedHashMap<>();
        names.subList(0, random.nextInt(6, names.size())).forEach(name -> columns.put(name, ColumnType.any(random, 2)));
        List<String> partitions = columns.keySet().stream().filter(name -> canPartition.test(columns.get(name))).limit(random.nextInt(3))
                .toList();
        return new RandomTable(random, columns, partitions);
    }

    /**
     * Without {@code id}.
     */
    Map<String, ColumnType> columns()
    {
        return columns;
    }

    List<String> partitionColumns()
    {
        return partitionColumns;
    }

    /**
     * A list of tuples.
     */
    Literal newRows()
    {
        List<Literal> rows = new ArrayList<>();
        for (int count = random.nextInt(1, 6); count > 0; count--) {
            List<Literal> values = new ArrayList<>(List.of(new Literal(nextId + "L", String.valueOf(nextId))));
            nextId++;
            columns.values().forEach(type -> values.add(type.valueOrNull(random)));
            rows.add(ColumnType.join("(%s)", "(%s)", values));
        }
        return ColumnType.join("%s", "[%s]", rows);
    }

    /**
     * In the SQL that all three engines share.
     */
    String someRows()
    {
        return "id %% %s = %s".formatted(random.nextInt(2, 5), random.nextInt(2));
    }

    @Override
    public String toString()
    {
        return "%s partitioned by %s".formatted(Maps.transformValues(columns, ColumnType::spark), partitionColumns);
    }
}
