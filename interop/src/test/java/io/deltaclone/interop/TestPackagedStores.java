package io.deltaclone.interop;

import com.google.common.util.concurrent.Futures;
import io.deltaclone.testing.Sampling;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.interop.RealServer.AZURE_CATALOG;
import static io.deltaclone.interop.RealServer.GCS_CATALOG;
import static io.deltaclone.interop.Rows.row;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Azurite and the mock of Google Cloud Storage, through the zip in a production server. delta-rs judges copies on local disk.
 * In the statements, {@code #} stands for the test's schema.
 */
final class TestPackagedStores
{
    private static final int WRITERS = 4;

    private final String schema = "s_" + randomNameSuffix();
    private String catalog;
    private String store;

    @ParameterizedTest
    @ValueSource(strings = {AZURE_CATALOG, GCS_CATALOG})
    void lifeOfATablesClones(String catalog)
    {
        createTable(catalog);
        run("CALL system.shallow_clone('#.t', '#.shallow')",
                "CALL system.deep_clone('#.t', '#.deep')",
                "DELETE FROM #.shallow WHERE id = 1",
                "INSERT INTO #.t VALUES (6, 'a b')");
        assertThat(sql("SELECT id, _change_type FROM #.\"shallow$diff\"")).containsExactly(row(1, "delete"));
        run("CALL system.publish_clone('#.shallow', true)", "CALL system.refresh_clone('#.deep')", "DELETE FROM #.t");

        assertThatThrownBy(() -> run("CALL system.vacuum('#', 't', '0s', 'fail')")).hasMessageContaining("clone");
        run("CALL system.vacuum('#', 't', '0s')");
        assertIds("#.shallow", 2, 3, 4, 5);
        assertThatThrownBy(() -> run("SELECT sum(id) FROM #.t FOR VERSION AS OF 1")).hasMessageContaining("missing");

        run("ALTER TABLE #.shallow EXECUTE detach", "CALL system.deep_clone(source => '#.deep', target => '#.t', mode => 'replace')");
        assertJudged("#.t", 2, 3, 4, 5, 6);
        run("DROP TABLE #.t", "CALL system.maintain_clones()");
        assertJudged("#.shallow", 2, 3, 4, 5);
    }

    @ParameterizedTest
    @ValueSource(strings = {AZURE_CATALOG, GCS_CATALOG})
    void schemasBranchesAndUndoing(String catalog)
            throws SQLException
    {
        createTable(catalog);
        run("CALL system.clone_schema(source => '#', target => '#_dev', location => '%s/#_dev')".formatted(store));
        run("INSERT INTO #_dev.t VALUES (6, 'new')");
        assertThat(sql("SELECT action FROM TABLE(system.diff_schema('#_dev'))")).containsExactly(row("publish"));
        run("CALL system.publish_schema('#_dev')",
                "DROP SCHEMA #_dev CASCADE",
                "CREATE BRANCH b IN TABLE #.t",
                "DELETE FROM #.t@b WHERE id = 1",
                "ALTER BRANCH main IN TABLE #.t FAST FORWARD TO b",
                "DROP BRANCH b IN TABLE #.t");
        assertIds("#.t", 2, 3, 4, 5, 6);

        run("CALL system.revert('#.t', 2)");
        try (Connection connection = RealServer.shared().connect(catalog); Statement statement = connection.createStatement()) {
            statement.execute("SET SESSION %s.drop_retention = '1d'".formatted(catalog));
            statement.execute("DROP TABLE %s.t".formatted(schema));
        }
        run("CALL system.undrop_table('#.t')");
        assertJudged("#.t", 1, 2, 3, 4, 5, 6);
    }

    @ParameterizedTest
    @ValueSource(strings = {AZURE_CATALOG, GCS_CATALOG})
    void noCommitOfRacingWritersIsLostOrDoubled(String catalog)
    {
        createTable(catalog);
        int commits = Sampling.size(8, 24);
        try (ExecutorService executor = Executors.newFixedThreadPool(WRITERS)) {
            IntStream.range(6, 6 + commits)
                    .mapToObj(id -> executor.submit(() -> run("INSERT INTO #.t VALUES (%s, 'race')".formatted(id))))
                    .toList()
                    .forEach(Futures::getUnchecked);
        }
        assertThat(sql("SELECT max(version) FROM #.\"t$history\"")).containsExactly(row(commits));
        assertJudged("#.t", IntStream.range(1, 6 + commits).toArray());
    }

    @Test
    void deepClonesBetweenAnyTwoStores()
    {
        createTable(AZURE_CATALOG);
        run("DELETE FROM #.t WHERE id = 1");
        Map<Character, String> stores = Map.of(
                'A', Azurite.shared().createContainer(Azurite.ACCOUNT),
                'G', "gs://" + schema,
                'S', "s3://" + Minio.shared().createBucket(),
                'L', "file://" + Workspace.newFolder("tables"));
        // From Azure, this goes once each way between any two
        String tour = "GASALGSGLSLA";
        String source = "#.t";
        for (int step = 0; step < tour.length(); step++) {
            run("CALL system.deep_clone('%s', '#.t%s', '%s/t%2$s')".formatted(source, step, stores.get(tour.charAt(step))));
            source = "#.t" + step;
        }
        assertJudged(source, 2, 3, 4, 5);
    }

    @Test
    void zipHasTheLicencesOfAllItsLibraries()
            throws IOException
    {
        Path folder = RealServer.shared().pluginFolder();
        String notice = Files.readString(folder.resolve("NOTICE"));
        assertThat(folder.resolve("LICENSE")).hasSameTextualContentAs(Workspace.checkout().resolve("LICENSE"));
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.map(file -> file.getFileName().toString()))
                    .filteredOn(name -> name.endsWith(".jar") && !name.startsWith("trino-delta"))
                    .hasSizeGreaterThan(200)
                    .allSatisfy(jar -> assertThat(notice).contains("\n" + jar + "\n    Licence: "));
        }
        assertThat(Pattern.compile("licenses/[^;\n]+").matcher(notice).results().map(MatchResult::group))
                .contains("licenses/Apache-2.0.txt", "licenses/MIT.txt")
                .anyMatch(text -> text.matches(".*iceberg-core.*/NOTICE"))
                .allSatisfy(text -> assertThat(folder.resolve(text)).isRegularFile());
    }

    private void createTable(String catalog)
    {
        this.catalog = catalog;
        store = catalog.equals(AZURE_CATALOG) ? Azurite.shared().createContainer(Azurite.ACCOUNT) : "gs://bucket";
        run("CREATE SCHEMA # WITH (location = '%s/#')".formatted(store),
                """
                CREATE TABLE #.t WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true)
                AS SELECT * FROM (VALUES (1, 'a b'), (2, 'a b'), (3, '5% c++'), (4, '5% c++'), (5, 'Zürich')) t(id, p)""");
    }

    private void assertIds(String table, int... ids)
    {
        assertThat(sql("SELECT id FROM %s ORDER BY id".formatted(table))).isEqualTo(rows(ids));
    }

    private void assertJudged(String table, int... ids)
    {
        Path copy = Workspace.newFolder("judged");
        run("CALL system.deep_clone('%s', '#.judged_%s', 'file://%s')".formatted(table, randomNameSuffix(), copy));
        assertThat(DeltaRs.shared().sql(copy, "SELECT id FROM t ORDER BY id")).isEqualTo(rows(ids));
    }

    private static List<List<Object>> rows(int... ids)
    {
        return IntStream.of(ids).mapToObj(Rows::row).toList();
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(this::sql);
    }

    private List<List<Object>> sql(String statement)
    {
        try {
            return RealServer.shared().sql(catalog, statement.replace("#", schema));
        }
        catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }
}
