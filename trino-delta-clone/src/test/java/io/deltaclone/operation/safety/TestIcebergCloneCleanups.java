package io.deltaclone.operation.safety;

import com.google.common.hash.HashCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.expireSnapshots;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.write.ForeignCommits.contents;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Trino's Iceberg connector drops every property on CREATE OR REPLACE, and with them the one that keeps it from deleting borrowed files.
 */
final class TestIcebergCloneCleanups
        extends SafetyTest
{
    private static final String REPLACE_CLONE = "CREATE OR REPLACE TABLE c AS SELECT 7 id";
    private static final String REMOVE_ORPHANS = "ALTER TABLE c EXECUTE remove_orphan_files(retention_threshold => '0s')";

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void expiryAfterAReplaceSparesTheSource(int formatVersion)
            throws IOException
    {
        iceberg().run("CREATE TABLE src WITH (format_version = %s) AS SELECT * FROM (VALUES 1, 2) t(id)".formatted(formatVersion));
        iceberg().run("DELETE FROM src WHERE id = 1");
        home.run(shallow("src", "c", AS_ICEBERG));
        String replace = "CREATE OR REPLACE TABLE c WITH (format_version = %s) AS SELECT 7 id".formatted(formatVersion);

        assertSparesTheSource(replace, expireSnapshots("c"), "INSERT INTO c VALUES 8", expireSnapshots("c"), REMOVE_ORPHANS);
        assertThat(iceberg().ids("c")).containsExactly(7, 8);
        assertSparesTheSource("DROP TABLE c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE other.c", "DROP SCHEMA other CASCADE"})
    void dropAfterAReplaceSparesTheSource(String drop)
            throws IOException
    {
        iceberg().create("src", 1, 2);
        home.run("CREATE SCHEMA other", shallow("src", "other.c", AS_ICEBERG));
        Path clone = iceberg().folder("other.c");

        assertSparesTheSource("CREATE OR REPLACE TABLE other.c AS SELECT 7 id", drop);
        assertThat(files(clone)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void switchingGarbageCollectionOnSparesTheSource(int formatVersion)
            throws IOException
    {
        iceberg().run("CREATE TABLE src WITH (format_version = %s) AS SELECT 1 id".formatted(formatVersion));
        home.run(shallow("src", "c", AS_ICEBERG));

        assertSparesTheSource(
                "ALTER TABLE c SET PROPERTIES extra_properties = MAP(ARRAY['gc.enabled'], ARRAY['true'])",
                "DELETE FROM c",
                "INSERT INTO c VALUES 7",
                expireSnapshots("c"),
                "DROP TABLE c");
    }

    @Test
    void filesThatARefreshOrAReplaceBroughtInAreSparedToo()
            throws IOException
    {
        iceberg().create("earlier", 5);
        iceberg().create("src", 1);
        Map<Path, HashCode> earlier = contents(iceberg().folder("earlier"));
        home.run(deep("src", "c", AS_ICEBERG), shallow("earlier", "c", AS_ICEBERG, REPLACE), shallow("src", "c", AS_ICEBERG, REPLACE));
        iceberg().run("DELETE FROM src", "INSERT INTO src VALUES 2");
        home.run(refresh("c"));

        assertSparesTheSource(REPLACE_CLONE, expireSnapshots("c"), REPLACE_CLONE, expireSnapshots("c"), "DROP TABLE c");
        assertThat(contents(iceberg().folder("earlier"))).isEqualTo(earlier);
    }

    @Test
    void aCloneOfACloneSparesBoth()
            throws IOException
    {
        iceberg().create("src", 1);
        home.run(shallow("src", "middle", AS_ICEBERG));
        iceberg().run("INSERT INTO middle VALUES 2");
        home.run(shallow("middle", "c", AS_ICEBERG));

        assertSparesTheSource(REPLACE_CLONE, expireSnapshots("c"), "DROP TABLE c");
        assertThat(iceberg().ids("middle")).containsExactly(1, 2);
    }

    @Test
    void aCloneThatWasMadeDeepCleansUpAfterItself()
            throws IOException
    {
        iceberg().create("src", 1);
        home.run(shallow("src", "c", AS_ICEBERG), deep("src", "c", AS_ICEBERG, REPLACE));
        Path copy = getOnlyElement(dataFiles(iceberg().folder("c")));

        assertSparesTheSource(REPLACE_CLONE, "INSERT INTO c VALUES 8", expireSnapshots("c"), REMOVE_ORPHANS);
        assertThat(copy).doesNotExist();
    }

    private void assertSparesTheSource(String... statements)
            throws IOException
    {
        Path source = iceberg().folder("src");
        Map<Path, HashCode> before = contents(source);
        for (String statement : statements) {
            iceberg().run(statement);
            assertThat(contents(source)).as("after %s", statement).isEqualTo(before);
        }
    }
}
