package io.deltaclone.interop.histories;

import com.google.common.base.Ascii;
import io.deltaclone.interop.PeerException;
import io.deltaclone.interop.Rows;
import io.deltaclone.testing.Lake;
import io.trino.Session;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * One table: a peer writes its history, and we must read, filter, clone and change it as that peer sees it.
 */
final class HistoryTrial
{
    private static final int FILTERS = 24;
    private static final long ID_SHIFT = 1_000_000;

    private final Lake lake;
    private final Session session;
    private final Random random;
    private final RandomTable table;
    private final PeerWriter writer;
    private final Path folder;
    private final List<String> steps = new ArrayList<>();
    private int refusedSteps;

    HistoryTrial(Lake lake, Session session, Random random, RandomTable table, PeerWriter writer, Path folder)
    {
        this.lake = lake;
        this.session = session;
        this.random = random;
        this.table = table;
        this.writer = writer;
        this.folder = folder;
    }

    /**
     * The peers have faults of their own. A step that one refuses is left out; a table that it can't read proves nothing.
     *
     * @return the table's rows, or empty in that case
     */
    Optional<List<List<Object>>> writeHistory(int length)
            throws IOException
    {
        attempt(() -> {
            writer.create(folder);
            return "create";
        });
        for (int step = 0; step < length && latestVersion() >= 0; step++) {
            long version = latestVersion();
            attempt(() -> {
                if (random.nextInt(3) > 0) {
                    return writer.change(folder, version);
                }
                writer.append(folder, table.newRows());
                return "append";
            });
        }
        try {
            if (random.nextBoolean()) {
                writer.addConstraint(folder);
                steps.add("constraint");
            }
            writer.append(folder, table.newRows());
            return Optional.of(writer.read(folder));
        }
        catch (PeerException e) {
            steps.add("gave up: " + firstLine(e));
            return Optional.empty();
        }
    }

    private void attempt(Supplier<String> step)
    {
        try {
            steps.add(step.get());
        }
        catch (PeerException e) {
            steps.add("refused: " + firstLine(e));
            refusedSteps++;
        }
    }

    private static String firstLine(PeerException refusal)
    {
        return Ascii.truncate(refusal.getMessage().lines().findFirst().orElse(""), 200, "...");
    }

    void check(List<List<Object>> written)
            throws IOException
    {
        String schema = session.getSchema().orElseThrow();
        run("CALL system.register_table('%s', 'src', 'file://%s')".formatted(schema, folder));
        assertRows("src", written);
        checkCompactionsAlone(written);
        BoundFilters source = new BoundFilters(lake, session, "src");
        source.check(source.choose(table, FILTERS, random));

        run("CALL system.%1$s_clone('%2$s.src', '%2$s.dev')".formatted(random.nextBoolean() ? "shallow" : "deep", schema));
        BoundFilters clone = new BoundFilters(lake, session, "dev");
        List<String> conditions = clone.choose(table, FILTERS, random);
        clone.check(conditions);
        List<List<Object>> expected = changeClone(written, conditions.getFirst(), clone.passingUnfiltered(conditions).getFirst());
        assertRows("dev", expected);
        Path cloneFolder = lake.tableFolder(session, "dev");
        assertThat(writer.read(cloneFolder)).as("the peer's rows of the changed clone").containsExactlyInAnyOrderElementsOf(expected);

        run("CALL system.vacuum('%s', 'src', '7d')".formatted(schema));
        assertRows("src", written);
        appendByPeer(cloneFolder);
        assertRows("dev", writer.read(cloneFolder));
    }

    private void appendByPeer(Path clone)
    {
        ColumnType.Literal rows = table.newRows();
        try {
            writer.append(clone, rows);
        }
        catch (PeerException refusal) {
            refusedSteps++;
            assertThatThrownBy(() -> writer.append(folder, rows), "The peer refuses only the clone: %s", refusal)
                    .hasMessageContaining(refusal.getMessage().lines().findFirst().orElseThrow());
        }
    }

    // With its commits in place, a compaction is never opened.
    private void checkCompactionsAlone(List<List<Object>> written)
            throws IOException
    {
        for (String name : logFiles().stream().filter(file -> file.endsWith(".compacted.json")).limit(1).toList()) {
            long first = Long.parseLong(name.substring(0, 20));
            boolean underCheckpoint = logFiles().stream()
                    .anyMatch(file -> file.contains(".checkpoint.") && file.compareTo(name.substring(0, 20)) > 0);
            if (!underCheckpoint) {
                Path commit = folder.resolve("_delta_log/%020d.json".formatted(first));
                Path hidden = Files.move(commit, commit.resolveSibling("hidden"));
                assertRows("src", written);
                Files.move(hidden, commit);
            }
        }
    }

    private List<List<Object>> changeClone(List<List<Object>> written, String condition, List<Object> passing)
    {
        String others = table.columns().keySet().stream().map("\"%s\""::formatted).collect(joining(", "));
        // The second commit then has a checkpoint of ours, made from the peer's actions
        run("ALTER TABLE dev SET PROPERTIES checkpoint_interval = 2");
        run("DELETE FROM dev WHERE " + condition);
        run("UPDATE dev SET id = id + %s WHERE id %% 2 = 0".formatted(ID_SHIFT));
        run("INSERT INTO dev SELECT id + %s, %s FROM src".formatted(2 * ID_SHIFT, others));
        if (random.nextBoolean()) {
            run("ALTER TABLE dev EXECUTE optimize");
        }
        if (steps.contains("constraint")) {
            assertTrinoExceptionThrownBy(() -> run("INSERT INTO dev (id) VALUES -1")).hasErrorCode(CONSTRAINT_VIOLATION);
        }
        return Stream.concat(
                        written.stream()
                                .filter(row -> !passing.contains(row.getFirst()))
                                .map(row -> shifted(row, (long) row.getFirst() % 2 == 0 ? ID_SHIFT : 0)),
                        written.stream().map(row -> shifted(row, 2 * ID_SHIFT)))
                .toList();
    }

    private static List<Object> shifted(List<Object> row, long by)
    {
        List<Object> copy = new ArrayList<>(row);
        copy.set(0, (long) row.getFirst() + by);
        return copy;
    }

    private void assertRows(String name, List<List<Object>> expected)
    {
        assertThat(Rows.of(lake.execute(session, "SELECT * FROM " + name))).as("our rows of %s", name)
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private void run(String sql)
    {
        lake.execute(session, sql);
    }

    private long latestVersion()
            throws IOException
    {
        return logFiles().stream().filter(name -> name.matches("\\d{20}\\.json")).count() - 1;
    }

    private List<String> logFiles()
            throws IOException
    {
        try (Stream<Path> files = Files.list(Files.createDirectories(folder.resolve("_delta_log")))) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    int refusedSteps()
    {
        return refusedSteps;
    }

    @Override
    public String toString()
    {
        return "%s wrote %s by %s".formatted(writer.getClass().getSimpleName(), table, steps);
    }
}
