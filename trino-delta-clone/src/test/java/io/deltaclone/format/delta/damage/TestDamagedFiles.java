package io.deltaclone.format.delta.damage;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.airlift.log.Logger;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.TableScanner;
import io.trino.Session;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DELETION_VECTOR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.deltaclone.format.delta.damage.Mutation.pick;
import static io.trino.spi.StandardErrorCode.GENERIC_INTERNAL_ERROR;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

/**
 * Damages one file of a log, a deletion vector, a data file or the registry, and then reads, clones and vacuums. Each mutation has its own
 * seed. Tables never come out the same twice, so a run that fails leaves them behind, and the seed repeats the damage on those.
 */
final class TestDamagedFiles
{
    private static final Logger LOG = Logger.get(TestDamagedFiles.class);
    private static final int FIRST_SEED = Integer.getInteger("damage.seed", 0);
    private static final int MUTATIONS = Integer.getInteger("damage.mutations", 50);
    private static final Map<String, List<Integer>> IDS = Map.of("src", List.of(1, 5, 7, 9), "dev", List.of(1, 3, 5, 6), "heir", List.of(1));
    // None of them changes a table's rows
    private static final List<String> FURTHER_STATEMENTS = List.of(
            "SELECT * FROM \"dev$diff\"",
            "UPDATE src SET id = id WHERE id < 8",
            "UPDATE dev SET id = id WHERE id < 4",
            "ALTER TABLE src EXECUTE optimize",
            "CALL system.maintain_clones()",
            "ALTER TABLE dev EXECUTE detach");
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Set<String> CLEAR_ERRORS = Stream.of(
                    DELTA_CLONE_BAD_LOG,
                    DELTA_CLONE_BAD_DELETION_VECTOR,
                    DELTA_CLONE_BAD_REGISTRY,
                    DELTA_CLONE_FILE_MISSING,
                    DELTA_CLONE_FILES_IN_USE,
                    DELTA_CLONE_INCOMPLETE,
                    DELTA_CLONE_LIMIT_EXCEEDED,
                    DELTA_CLONE_UNSUPPORTED_FEATURE)
            .map(Enum::name)
            .collect(toImmutableSet());

    private final Lake lake = Lake.shared();
    private final String catalog = "damaged_" + randomNameSuffix();
    private final Path folder = Path.of(System.getProperty("damage.folder", "target/" + catalog)).toAbsolutePath();
    private final FrugalClient client = new FrugalClient(lake, Session.builder(lake.runner().getDefaultSession())
            .setCatalog(catalog)
            // A hang ends as an error that is not ours
            .setSystemProperty("query_max_run_time", "2m")
            .build());

    private final TableScanner scanner = new TableScanner(lake.runner(), Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).build());

    @Test
    void endInRightRowsOrAClearError()
            throws IOException
    {
        boolean isReplay = Files.exists(folder);
        lake.addCatalog(catalog, Map.of(
                "hive.metastore.catalog.dir", "file://" + folder,
                "delta.clone.registry-location", "file://" + folder.resolve("registry"),
                "delta.vacuum.min-retention", "0s"));
        if (!isReplay) {
            createTables();
        }
        FolderImage intact = new FolderImage(folder);
        try {
            damageEach(intact);
        }
        finally {
            intact.restore();
        }
        if (System.getProperty("damage.folder") == null) {
            deleteRecursively(folder, ALLOW_INSECURE);
        }
    }

    private void damageEach(FolderImage intact)
            throws IOException
    {
        // The files' names are random, so the oldest come first
        List<Path> files = intact.files().stream()
                .filter(file -> file.toString().matches(".*(/(src|dev)-\\w+/(_delta_log/.*|.*\\.(bin|parquet))|/registry/.*)"))
                .sorted(comparing((Path file) -> file.toString().replaceAll("[\\p{XDigit}-]{32,}", "")).thenComparing(file -> file.toFile().lastModified()))
                .toList();

        checkUndamaged();
        intact.restore();

        List<String> findings = new ArrayList<>();
        int refused = 0;
        for (int seed = FIRST_SEED; seed < FIRST_SEED + MUTATIONS; seed++) {
            Trial trial = new Trial(files, new Random(Hashing.murmur3_128().hashInt(seed).asLong()));
            String name = "Seed %s, %s in %s".formatted(seed, trial.mutation, folder.relativize(trial.file));
            // Logged first, in case the heap runs out
            LOG.info("%s", name);
            assertTimeoutPreemptively(PATIENCE, () -> {
                try {
                    trial.run();
                }
                catch (AssertionError | RuntimeException | StackOverflowError e) {
                    findings.add(name + ": " + e.getMessage());
                    LOG.error(e, "%s", name);
                }
            }, name);
            LOG.info("Seed %s wrote %s, and was refused: %s", seed, Hashing.crc32c().hashBytes(trial.damaged), trial.refused);
            refused += trial.refused ? 1 : 0;
            intact.restore();
        }
        LOG.info("%s mutations, of which %s led to an error", MUTATIONS, refused);
        if (!findings.isEmpty()) {
            fail("%s\nRepeat one with -Ddamage.folder=%s -Ddamage.mutations=1 -Ddamage.seed=N", String.join("\n", findings), folder);
        }
        assertThat(refused).as("mutations that were noticed").isGreaterThanOrEqualTo(MUTATIONS / 10);
    }

    // A trial forgives clear errors, so this shows that its statements work at all.
    private void checkUndamaged()
            throws IOException
    {
        Path data = Path.of(URI.create((String) client.execute("SELECT \"$path\" FROM src WHERE id = 9").getOnlyValue()));
        Path orphan = Files.setLastModifiedTime(Files.copy(data, data.resolveSibling("orphan.parquet")), FileTime.fromMillis(0));
        Stream.concat(FURTHER_STATEMENTS.stream(), Stream.of("CALL system.vacuum('main', 'src', '0s')", "CALL system.vacuum('main', 'dev', '0s')")).forEach(client::execute);
        assertThat(orphan).doesNotExist();
        Stream.of("CALL system.deep_clone('main.src', 'main.copy')", "DROP TABLE copy", "DROP TABLE src", "CALL system.maintain_clones()").forEach(client::execute);
        assertThat(rows(scanner.scan("dev"))).containsExactlyInAnyOrderElementsOf(rowsOf("dev"));
    }

    private void createTables()
    {
        Stream.of(
                        "CREATE SCHEMA main",
                        "CREATE TABLE src (id integer, p varchar) WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true, checkpoint_interval = 2)",
                        "INSERT INTO src VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, 'b'), (5, 'a'), (6, 'c')",
                        "DELETE FROM src WHERE id = 2",
                        "CALL system.shallow_clone('main.src', 'main.dev')",
                        "DELETE FROM dev WHERE id = 4",
                        "ALTER TABLE src SET PROPERTIES checkpoint_interval = 100",
                        // From here on only the clone needs these two files
                        "DELETE FROM src WHERE p IN ('b', 'c')",
                        "INSERT INTO src VALUES (7, 'd'), (8, 'd'), (9, 'e')",
                        "DELETE FROM src WHERE id = 8",
                        "CREATE TABLE gone AS SELECT 1 id, 'a' p",
                        "CALL system.shallow_clone('main.gone', 'main.heir')",
                        "DROP TABLE gone")
                .forEach(client::execute);
    }

    private final class Trial
    {
        private final Random random;
        private final Mutation mutation;
        private final Path file;
        private byte[] damaged = new byte[0];
        private boolean mustBeSeen;
        private boolean refused;

        Trial(List<Path> files, Random random)
        {
            this.random = random;
            // A flip has the most places to go, so it counts thrice
            this.mutation = pick(Stream.concat(Stream.of(Mutation.values()), Collections.nCopies(2, Mutation.FLIP_A_BIT).stream()).toList(), random);
            this.file = pick(files.stream().filter(mutation::fits).toList(), random);
        }

        void run()
                throws IOException
        {
            byte[] original = Files.readAllBytes(file);
            FileTime modified = Files.getLastModifiedTime(file);
            damaged = mutation.apply(original, random);
            // Some, such as a swap of a line with itself, can leave the file as it was
            if (Arrays.equals(damaged, original)) {
                damaged = Mutation.TRUNCATE.apply(original, random);
            }
            mustBeSeen = mutation.mustBeSeen(file, damaged);
            overwrite(damaged, modified);
            if (mutation == Mutation.DELETE_THE_FILE) {
                Files.delete(file);
            }

            boolean inRegistry = file.startsWith(folder.resolve("registry"));
            String table = inRegistry || file.toString().contains("/dev-") ? "dev" : "src";
            checkRows(table, table);
            if (table.equals("src") && Mutation.isDataFile(file)) {
                checkRows("dev", "dev");
            }
            checkOneMoreQuery(table);
            if (attempt("CALL system.%s_clone('main.%s', 'main.copy')".formatted(random.nextBoolean() ? "shallow" : "deep", table)).isPresent()) {
                checkRows("copy", table);
                // It would protect what the vacuum must spare unaided
                client.execute("DROP TABLE copy");
            }
            if (mustBeSeen && random.nextBoolean()) {
                // A detach or a rescue would copy a vector or data file as it is, and restoring the original would not mend the copy
                boolean mayCopy = inRegistry || file.toString().contains("/_delta_log/");
                attempt(pick(FURTHER_STATEMENTS.stream().filter(sql -> mayCopy || !sql.matches(".*(detach|maintain).*")).toList(), random));
            }
            attempt("CALL system.vacuum('main', 'src', '0s')");
            List<String> survivors = List.of("src", "dev");
            if (table.equals("dev") && !mustBeSeen) {
                // A source can't tell a wrong letter in a clone's path from a clone that is broken anyway
                survivors = List.of("src");
            }
            else if (inRegistry || (table.equals("dev") && random.nextBoolean())) {
                attempt("DROP TABLE src");
                attempt("CALL system.maintain_clones()");
                survivors = List.of("dev", "heir");
            }
            else if (table.equals("dev")) {
                attempt("CALL system.vacuum('main', 'dev', '0s')");
            }

            if (Mutation.isDataFile(file)) {
                // The vacuum may have removed a partition's folder that was left empty
                Files.createDirectories(file.getParent());
            }
            if (Files.exists(file) || (mutation == Mutation.DELETE_THE_FILE && Files.exists(file.getParent()))) {
                overwrite(original, modified);
            }
            survivors.forEach(name -> assertThat(rows(scanner.scan(name))).as("%s once the file is restored", name).containsExactlyInAnyOrderElementsOf(rowsOf(name)));
        }

        private void checkRows(String table, String like)
        {
            try {
                MaterializedResult result = scanner.scan(table);
                if (mustBeSeen) {
                    assertThat(rows(result)).as(table).containsExactlyInAnyOrderElementsOf(rowsOf(like));
                }
            }
            catch (RuntimeException e) {
                TrinoException known = Iterables.getFirst(Iterables.filter(Throwables.getCausalChain(e), TrinoException.class), new TrinoException(GENERIC_INTERNAL_ERROR, e));
                checkIsClear("A scan of " + table, known.getErrorCode(), e);
            }
        }

        private void checkOneMoreQuery(String table)
        {
            List<Integer> ids = IDS.get(table);
            switch (random.nextInt(4)) {
                case 0 -> expect("SELECT count(*) FROM " + table, List.of(List.of((long) ids.size())));
                case 1 -> expect("SELECT id FROM %s WHERE id > 2 AND p <> 'e'".formatted(table), ids.stream().filter(id -> id > 2 && id != 9).map(List::<Object>of).toList());
                case 2 -> attempt("SELECT * FROM \"%s$%s\"".formatted(table, pick(List.of("history", "files", "partitions", "properties", "clones"), random)));
                default -> attempt(pick(List.of("SELECT * FROM %s FOR VERSION AS OF 1", "SHOW STATS FOR %s", "SELECT * FROM system.clones"), random).formatted(table));
            }
        }

        private void expect(String query, List<List<Object>> rows)
        {
            attempt(query).filter(_ -> mustBeSeen).ifPresent(result -> assertThat(rows(result)).as(query).containsExactlyInAnyOrderElementsOf(rows));
        }

        private Optional<MaterializedResult> attempt(String statement)
        {
            try {
                return Optional.of(client.execute(statement));
            }
            catch (QueryFailedException e) {
                checkIsClear(statement, lake.errorCode(e), e);
                return Optional.empty();
            }
        }

        private void checkIsClear(String statement, ErrorCode code, RuntimeException failure)
        {
            // A flip may also rename a column, or change its type
            boolean fitting = CLEAR_ERRORS.contains(code.getName()) || (!mustBeSeen && (code.getType() == ErrorType.USER_ERROR || code.getName().startsWith("DELTA_CLONE_")));
            fitting |= mutation == Mutation.DELETE_THE_FILE && code.equals(DELTA_CLONE_VERSION_NOT_FOUND.toErrorCode()) && statement.contains("AS OF");
            // Nothing tells a wrong size in the log from a file that has changed
            fitting |= code.equals(DELTA_CLONE_BAD_DATA_FILE.toErrorCode()) && (Mutation.isDataFile(file) || failure.getMessage().contains("were expected"));
            if (!fitting || failure.getMessage().matches("(?s).*(: null|Restore it[^\n]*Restore it).*") || isOurSlip(Throwables.getRootCause(failure))) {
                throw new AssertionError("%s failed with %s: %s".formatted(statement, code.getName(), failure.getMessage()), failure);
            }
            refused = true;
        }

        // As a failing disk would, it leaves the file's time as it is
        private void overwrite(byte[] bytes, FileTime modified)
                throws IOException
        {
            Files.setLastModifiedTime(Files.write(file, bytes), modified);
            client.execute("CALL system.flush_metadata_cache()");
        }
    }

    // Readers report any failure as damage, which would hide a bug of ours.
    private static boolean isOurSlip(Throwable cause)
    {
        return cause.toString().matches("(?s).*(NullPointer|ClassCast|IndexOutOfBounds|NoSuchElement)Exception.*")
                && Stream.of(cause.getStackTrace()).map(StackTraceElement::getClassName).filter(name -> !name.startsWith("java.")).limit(1).anyMatch(name -> name.startsWith("io.deltaclone."));
    }

    private static List<List<Object>> rowsOf(String table)
    {
        return IDS.get(table).stream().map(id -> List.<Object>of(id, " aabbacdde".substring(id, id + 1))).toList();
    }

    private static List<List<Object>> rows(MaterializedResult result)
    {
        return result.getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }
}
