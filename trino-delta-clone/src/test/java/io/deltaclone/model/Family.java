package io.deltaclone.model;

import com.google.common.hash.Hashing;
import io.deltaclone.model.ModelTable.Format;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.deltaclone.model.ModelCatalogs.SCHEMAS;

/**
 * The living and the recoverable tables of one history, and its random choices.
 */
final class Family
{
    // Hardly more than the tables, so that names are soon used again
    private static final List<String> NAMES = List.of("t0", "t1", "t2", "t3", "t4", "t5");

    final Random random;
    final ModelCatalogs catalogs;
    final boolean withIceberg;
    private final List<ModelTable> tables = new ArrayList<>();
    private final List<Dropped> recoverable = new ArrayList<>();
    private final int maxTables;
    // Restores need relatives in one catalog, and claims over several hops need them far apart
    private final int oddsOfLeavingCatalog;
    private int serial;

    /**
     * @param operation as in {@code system.dropped_tables}
     */
    record Dropped(ModelTable table, String operation) {}

    Family(long seed, ModelCatalogs catalogs)
    {
        // Random's first values are alike for neighbouring seeds
        this.random = new Random(Hashing.murmur3_128().hashLong(seed).asLong());
        this.catalogs = catalogs;
        this.withIceberg = seed % 2 != 0;
        this.maxTables = random.nextInt(withIceberg ? 4 : 3, NAMES.size());
        this.oddsOfLeavingCatalog = seed % 3 == 0 ? 2 : 6;
    }

    List<ModelTable> tables()
    {
        return List.copyOf(tables);
    }

    /**
     * In the order in which they were dropped.
     */
    List<Dropped> recoverable()
    {
        return List.copyOf(recoverable);
    }

    Stream<ModelTable> livingAndRecoverable()
    {
        return Stream.concat(tables.stream(), recoverable.stream().map(Dropped::table));
    }

    boolean isLiving(ModelTable table)
    {
        return tables.contains(table);
    }

    Optional<ModelTable> named(Name name)
    {
        return tables.stream().filter(table -> table.name.equals(name)).findFirst();
    }

    ModelTable add(Name name, Format format)
    {
        ModelTable table = new ModelTable(name, format, catalogs.folderOf(format.nameForQueries(name)));
        tables.add(table);
        return table;
    }

    void remove(ModelTable table)
    {
        tables.remove(table);
    }

    void keepRecoverable(ModelTable table, String operation)
    {
        tables.remove(table);
        recoverable.add(new Dropped(table, operation));
    }

    void recover(Dropped dropped, Name name)
    {
        recoverable.remove(dropped);
        tables.add(dropped.table());
        dropped.table().name = name;
        dropped.table().lastKnownPlace = name.place();
    }

    boolean isFull()
    {
        return !hasRoomFor(1);
    }

    boolean hasRoomFor(int more)
    {
        return tables.size() + more <= maxTables;
    }

    Place home()
    {
        return new Place(catalogs.names().getFirst(), SCHEMAS.getFirst());
    }

    Place otherSchema(Place place)
    {
        return new Place(place.catalog(), SCHEMAS.get(1 - SCHEMAS.indexOf(place.schema())));
    }

    Place inNextCatalog(Place place)
    {
        return new Place(catalogs.after(place.catalog()), place.schema());
    }

    Name freeName(Place place)
    {
        return pick(NAMES.stream().map(place::name).filter(name -> named(name).isEmpty()).toList());
    }

    /**
     * Outside its source's schema a clone mostly has its source's table name, as only such a one is pruned.
     */
    Name nameForCloneOf(ModelTable source)
    {
        Place place = oneIn(3) ? otherSchema(source.name.place()) : source.name.place();
        if (oneIn(oddsOfLeavingCatalog)) {
            place = inNextCatalog(place);
        }
        Name same = place.name(source.name.table());
        return named(same).isEmpty() && !oneIn(4) ? same : freeName(place);
    }

    boolean hasBorrower(ModelTable lender)
    {
        return livingAndRecoverable().anyMatch(table -> table.lenders.contains(lender));
    }

    boolean reachesSource(ModelTable clone)
    {
        return clone.lineage.filter(known -> isLiving(known.source()) && known.source().name.equals(known.sourceName())).isPresent();
    }

    /**
     * Whether the clone's source still has the schema and all the rows of its base, so that a publish has good odds.
     */
    boolean isOpenBranch(ModelTable clone)
    {
        return reachesSource(clone) && clone.source().isDelta() && clone.source().contents().hasSchemaOf(clone.base())
                && clone.source().contents().lostSince(clone.base()).isEmpty();
    }

    ModelTable any()
    {
        return pick(tables);
    }

    Optional<ModelTable> any(Predicate<ModelTable> condition)
    {
        return anyOf(tables.stream().filter(condition).toList());
    }

    Optional<ModelTable> anyDelta()
    {
        return any(ModelTable::isDelta);
    }

    Optional<ModelTable> anyDelta(Predicate<ModelTable> condition)
    {
        return any(table -> table.isDelta() && condition.test(table));
    }

    /**
     * Now and then any Delta table at all, which should be refused.
     */
    Optional<ModelTable> mostly(Predicate<ModelTable> condition)
    {
        return oneIn(10) ? anyDelta() : any(condition);
    }

    /**
     * Recent ones more often than old ones. The model knows no Iceberg snapshot's id, so of those it is the latest.
     */
    int someVersion(ModelTable table)
    {
        return table.isDelta() ? Math.max(0, table.version() - random.nextInt(oneIn(4) ? table.version() + 1 : 4)) : table.version();
    }

    <T> Optional<T> anyOf(List<T> choices)
    {
        return choices.isEmpty() ? Optional.empty() : Optional.of(pick(choices));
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
