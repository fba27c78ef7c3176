package io.deltaclone.model;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;

import static io.deltaclone.model.Contents.KEY;
import static io.deltaclone.model.QuerySteps.assertHolds;

/**
 * A history of an Iceberg clone of a Delta table. That table is a clone of whatever the rest of a history has arrived at, and so may
 * borrow, link or have vectors. It leaves nothing behind.
 */
final class AsIcebergSteps
{
    private static final int STEPS = Integer.getInteger("model.asIcebergSteps", 8);

    private final ModelCatalogs catalogs;
    private final Consumer<String> journal;
    // Its own, so that these steps change no other step of a seed
    private final Random random;
    private final Name source;
    private final Name clone;
    private Contents sourceRows;
    private Contents cloneRows;
    private boolean cloneIsEdited;

    AsIcebergSteps(ModelCatalogs catalogs, long seed, ModelTable original, Consumer<String> journal)
    {
        this.catalogs = catalogs;
        this.journal = journal;
        this.random = new Random(Hashing.murmur3_128().hashLong(seed).asLong());
        // In a schema of their own, so that its upkeep passes over the other tables
        Place place = new Place(original.name.catalog(), "y");
        this.source = place.name("t6");
        this.clone = place.name("t7");
        this.sourceRows = original.contents();
        this.cloneRows = original.contents();
    }

    void play(Name original)
    {
        Depth depth = List.of(Depth.values()).get(random.nextInt(Depth.values().length));
        execute("CREATE SCHEMA %s", source.place());
        execute("CALL %s.system.%s(source => '%s', target => '%s'%s)",
                source.catalog(),
                depth.procedure(),
                original,
                source,
                depth.arguments());
        cloneAs("create");
        for (int step = 0; step < STEPS; step++) {
            switch (random.nextInt(10)) {
                case 0, 1, 2 -> sourceRows = write(source, sourceRows);
                case 3, 4, 5 -> refresh();
                case 6 -> {
                    cloneRows = write(clone.inIceberg(), cloneRows);
                    cloneIsEdited = true;
                }
                case 7 -> cloneAs("replace");
                default -> {
                    execute("ALTER TABLE %s EXECUTE optimize", source);
                    execute("CALL %s.system.vacuum('%s', '%s', '0s')", source.catalog(), source.schema(), source.table());
                }
            }
            assertHolds(source.toString(), catalogs.scan(source), sourceRows);
            checkClone();
        }
        execute("DROP TABLE %s", source);
        checkClone();
        execute("DROP TABLE %s", clone.inIceberg());
        // Its claims would stop the cleanups of the tables that it has borrowed from
        execute("CALL %s.system.maintain_clones('%s')", source.catalog(), source.schema());
        execute("DROP SCHEMA %s", source.place());
    }

    private void cloneAs(String mode)
    {
        String procedure = random.nextInt(4) == 0 ? "deep_clone" : "shallow_clone";
        execute("CALL %s.system.%s(source => '%s', target => '%s', format => 'iceberg', mode => '%s')",
                source.catalog(),
                procedure,
                source,
                clone,
                mode);
        cloneRows = sourceRows;
        cloneIsEdited = false;
    }

    private void refresh()
    {
        execute("CALL %s.system.refresh_clone('%s', %s)", source.catalog(), clone, cloneIsEdited);
        cloneRows = sourceRows;
        cloneIsEdited = false;
    }

    private Contents write(Name table, Contents before)
    {
        if (before.rows().isEmpty() || random.nextBoolean()) {
            List<Object> row = new ArrayList<>(Collections.nCopies(before.columns().size(), null));
            row.set(KEY, random.nextLong(4));
            execute("INSERT INTO %s (%s) VALUES %s", table, before.name(KEY), row.get(KEY));
            return before.plus(List.of(row));
        }
        Object key = Iterables.get(before.rows(), random.nextInt(before.rows().size())).get(KEY);
        execute("DELETE FROM %s WHERE %s IS NOT DISTINCT FROM %s", table, before.name(KEY), key);
        return before.withRows(before.rows().stream().filter(row -> !Objects.equals(key, row.get(KEY))));
    }

    private void checkClone()
    {
        assertHolds(clone.toString(), catalogs.scan(clone.inIceberg()), cloneRows);
    }

    private void execute(String template, Object... arguments)
    {
        journal.accept(template.formatted(arguments));
        catalogs.execute(template.formatted(arguments));
    }
}
