package io.deltaclone.model;

import com.google.common.hash.Hashing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The living tables of one history, and its random choices.
 */
final class Family
{
    // Hardly more than the tables, so that names are soon used again
    private static final List<String> NAMES = List.of("t0", "t1", "t2", "t3", "t4", "t5");

    final Random random;
    final String schema;
    private final Function<String, Path> folders;
    private final List<ModelTable> tables = new ArrayList<>();
    private final int maxTables;
    private int serial;

    Family(long seed, String schema, Function<String, Path> folders)
    {
        // Random's first values are alike for neighbouring seeds
        this.random = new Random(Hashing.murmur3_128().hashLong(seed).asLong());
        this.schema = schema;
        this.folders = folders;
        this.maxTables = random.nextInt(3, NAMES.size());
    }

    List<ModelTable> tables()
    {
        return List.copyOf(tables);
    }

    ModelTable add(String name)
    {
        ModelTable table = new ModelTable(name, folders.apply(name));
        tables.add(table);
        return table;
    }

    void remove(ModelTable table)
    {
        tables.remove(table);
    }

    boolean isFull()
    {
        return tables.size() == maxTables;
    }

    String freeName()
    {
        return pick(NAMES.stream().filter(name -> tables.stream().noneMatch(table -> table.name.equals(name))).toList());
    }

    boolean hasDescendant(ModelTable source)
    {
        return tables.stream().anyMatch(table -> table.at(table.version()).ancestors().contains(source));
    }

    boolean reachesSource(ModelTable clone)
    {
        return clone.lineage.filter(lineage -> tables.contains(lineage.source()) && lineage.source().name.equals(lineage.sourceName())).isPresent();
    }

    /**
     * Whether the clone's source still has the schema and all the rows of its base, so that a publish has good odds.
     */
    boolean isOpenBranch(ModelTable clone)
    {
        return reachesSource(clone) && clone.lineage.map(lineage -> lineage.source().contents())
                .filter(source -> source.hasSchemaOf(clone.base()) && source.lostSince(clone.base()).isEmpty())
                .isPresent();
    }

    ModelTable any()
    {
        return pick(tables);
    }

    Optional<ModelTable> any(Predicate<ModelTable> condition)
    {
        return Optional.of(tables.stream().filter(condition).toList()).filter(found -> !found.isEmpty()).map(this::pick);
    }

    /**
     * Now and then any table at all, which should be refused.
     */
    Optional<ModelTable> mostly(Predicate<ModelTable> condition)
    {
        return oneIn(10) ? Optional.of(any()) : any(condition);
    }

    /**
     * Recent ones more often than old ones.
     */
    int someVersion(ModelTable table)
    {
        return Math.max(0, table.version() - random.nextInt(oneIn(4) ? table.version() + 1 : 4));
    }

    <T> T pick(List<T> choices)
    {
        return choices.get(random.nextInt(choices.size()));
    }

    boolean oneIn(int times)
    {
        return random.nextInt(times) == 0;
    }

    long nextSerial()
    {
        return ++serial;
    }
}
