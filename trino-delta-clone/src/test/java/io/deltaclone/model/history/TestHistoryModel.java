package io.deltaclone.model.history;

import com.google.common.hash.Hashing;
import io.deltaclone.testing.Sampling;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.testing.Statements.HISTORY;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.registerSchema;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.unregister;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Plays random histories of a table and its replica. The model holds the rows of each version of both, and after each step the replica
 * must have just the model's versions.
 */
final class TestHistoryModel
        extends SharedLakeTest
{
    private static final int STEPS = 30;

    private final List<Set<Integer>> source = new ArrayList<>();
    private final List<Set<Integer>> replica = new ArrayList<>();
    private final String location = lake.newLocation();
    private Random random;
    private int serial;
    // The source's version that the replica last took
    private int taken;
    private boolean replicaHasChanges;

    static LongStream seeds()
    {
        long first = Long.getLong("replicas.seed", 1);
        return LongStream.range(first, first + Integer.getInteger("replicas.histories", Sampling.size(1, 6)));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theReplicaHasTheModelsVersions(long seed)
    {
        random = new Random(Hashing.murmur3_128().hashLong(seed).asLong());
        run(("CREATE TABLE src WITH (deletion_vectors_enabled = %s, change_data_feed_enabled = %s, checkpoint_interval = 3) "
                + "AS SELECT 0 id").formatted(seed % 2 == 1, random.nextBoolean()));
        source.add(Set.of(0));
        replica.add(Set.of(0));
        String[] arguments = {HISTORY, at(location + "/rep")};
        run(seed % 3 == 0 ? shallow(name("src"), name("rep"), arguments) : deep(name("src"), name("rep"), arguments));
        for (int step = 0; step < STEPS; step++) {
            switch (random.nextInt(12)) {
                case 0 -> {
                    write("rep", replica);
                    replicaHasChanges = true;
                }
                case 1 -> run(unregister(name("rep")), registerSchema(schema, location));
                case 2 -> compactSource();
                case 3 -> restoreSource();
                case 4, 5 -> refreshReplica();
                default -> write("src", source);
            }
        }
        refreshReplica();
    }

    private void write(String table, List<Set<Integer>> versions)
    {
        Set<Integer> rows = new TreeSet<>(versions.getLast());
        if (rows.size() < 2 || random.nextInt(3) == 0) {
            run("INSERT INTO %s VALUES %s, %s, %s".formatted(table, ++serial, ++serial, ++serial));
            rows.addAll(List.of(serial - 2, serial - 1, serial));
        }
        else {
            Integer victim = List.copyOf(rows).get(random.nextInt(rows.size()));
            rows.remove(victim);
            boolean updates = random.nextBoolean() && rows.add(++serial);
            run((updates ? "UPDATE %s SET id = " + serial : "DELETE FROM %s").formatted(table) + " WHERE id = " + victim);
        }
        versions.add(rows);
    }

    private void compactSource()
    {
        run("ALTER TABLE src EXECUTE optimize");
        noteCommitOfSource(source.getLast());
    }

    private void restoreSource()
    {
        int version = random.nextInt(source.size());
        run(deep(name("src"), name("src"), REPLACE, "version => " + version));
        noteCommitOfSource(source.get(version));
    }

    // Whether these two have anything to commit depends on the files.
    private void noteCommitOfSource(Set<Integer> rows)
    {
        if (versions("src") > source.size()) {
            source.add(rows);
        }
    }

    private void refreshReplica()
    {
        if (replicaHasChanges) {
            assertFails(refresh(name("rep")), DELTA_CLONE_HAS_CHANGES, "changed rows");
        }
        run("CALL system.refresh_clone('%s', %s)".formatted(name("rep"), replicaHasChanges));
        if (source.size() > replica.size()) {
            replica.addAll(source.subList(replica.size(), source.size()));
        }
        else if (replicaHasChanges || taken < source.size() - 1) {
            replica.add(source.getLast());
        }
        taken = source.size() - 1;
        replicaHasChanges = false;

        assertThat(versions("rep")).isEqualTo(replica.size());
        String everyVersion = IntStream.range(0, replica.size())
                .mapToObj("SELECT %1$s, id FROM rep FOR VERSION AS OF %1$s"::formatted)
                .collect(joining(" UNION ALL "));
        assertThat(rows(everyVersion)).containsExactlyInAnyOrderElementsOf(IntStream.range(0, replica.size()).boxed()
                .flatMap(version -> replica.get(version).stream().map(id -> row(version, id)))
                .toList());
    }

    private long versions(String table)
    {
        return (long) value("SELECT count(*) FROM \"%s$history\"".formatted(table));
    }

    private String name(String table)
    {
        return schema + "." + table;
    }
}
