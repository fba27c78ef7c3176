package io.deltaclone.operation.clone;

import com.google.common.hash.HashCode;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import io.trino.spi.security.Identity;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_AN_ICEBERG_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Sampled(oneIn = 2)
final class TestIcebergToIceberg
        extends IcebergCloneTest
{
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void nothingDoneToAShallowCloneHarmsItsSource(int formatVersion)
            throws IOException
    {
        String dataLocation = lake.newLocation();
        createIceberg("src", "format_version = %s, data_location = '%s'".formatted(formatVersion, dataLocation));
        inIceberg(formatVersion == 1 ? "INSERT INTO src VALUES (5, 'c')" : "DELETE FROM src WHERE id = 1", "ANALYZE src");
        Path source = icebergFolder("src");
        List<Map<Path, HashCode>> before = List.of(contents(source), contents(path(dataLocation)));

        run(shallow("src", "copy", AS_ICEBERG));

        Path copy = icebergFolder("copy");
        assertSameRows(ice("copy"), ice("src"));
        assertThat(copy.resolve("data")).doesNotExist();
        inIceberg("INSERT INTO copy VALUES (9, 'z')", formatVersion == 1 ? "DELETE FROM copy WHERE p = '5%'" : "DELETE FROM copy WHERE id > 2 AND id < 5");
        assertThat(ids(ice("copy"))).isEqualTo(formatVersion == 1 ? List.of(1, 2, 5, 9) : List.of(2, 9));
        inIceberg("ALTER TABLE copy EXECUTE optimize", "ALTER TABLE copy EXECUTE remove_orphan_files(retention_threshold => '0s')");
        assertThatThrownBy(() -> expireSnapshots("copy")).hasStackTraceContaining("GC is disabled");
        inIceberg("DROP TABLE copy");
        assertThat(copy).doesNotExist();
        assertThat(List.of(contents(source), contents(path(dataLocation)))).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aDeepCloneOutlivesItsSource(int formatVersion)
            throws IOException
    {
        inIceberg(
                """
                CREATE TABLE src WITH (format_version = %s, partitioning = ARRAY['p', 'bucket(u, 1)'], sorted_by = ARRAY['id']) AS
                SELECT id, id %% 2 p, UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59' u, TIME '01:02:03.456789' t FROM UNNEST(sequence(1, 20)) t(id)""".formatted(formatVersion),
                "DELETE FROM src WHERE id < 5");
        run(deep("src", "copy", AS_ICEBERG));
        Path data = icebergFolder("copy").resolve("data");
        Map<Path, HashCode> copied = contents(data);
        inIceberg(
                "ALTER TABLE src RENAME COLUMN t TO renamed",
                "ALTER TABLE src SET PROPERTIES partitioning = ARRAY['truncate(id, 100)']",
                "UPDATE src SET id = -id WHERE id = 7");

        run(refresh("copy"));

        assertSameRows(ice("copy"), ice("src"));
        assertThat(contents(data)).containsAllEntriesOf(copied).hasSize(copied.size() + 2);
        assertThat(lastOperation("copy", "files_total")).isIn(2L, 3L);
        if (formatVersion == 3) {
            assertSameRows("(SELECT id, \"$row_id\" FROM %s)".formatted(ice("copy")), "(SELECT id, \"$row_id\" FROM %s)".formatted(ice("src")));
        }
        inIceberg("DROP TABLE src", "DELETE FROM copy WHERE id = 20");
        expireSnapshots("copy");
        assertThat(rows("SELECT count(*), sum(id) FROM " + ice("copy"))).containsExactly(row(15L, 166L));
        assertThat(cloneState("copy", "status")).isEqualTo("independent");
    }

    @Test
    void equalityDeletesApplyOnlyToOlderRows()
            throws IOException
    {
        inIceberg("CREATE TABLE src WITH (format = 'ORC') AS SELECT * FROM (VALUES (1, 'old'), (2, 'kept')) t(id, note)");
        addEqualityDelete("src", 1);
        inIceberg("INSERT INTO src VALUES (1, 'new')");

        run(shallow("src", "thin", AS_ICEBERG), deep("thin", "fat", AS_ICEBERG));

        inIceberg("INSERT INTO fat VALUES (1, 'own')");
        assertThat(column("SELECT note FROM " + ice("thin"))).containsExactlyInAnyOrder("kept", "new");
        assertThat(column("SELECT note FROM " + ice("fat"))).containsExactlyInAnyOrder("kept", "new", "own");
        inIceberg("DELETE FROM src WHERE note = 'kept'");
        assertFails(deep("src", "x", AS_ICEBERG), DELTA_CLONE_UNSUPPORTED_FEATURE, "position deletes in ORC");
    }

    @Test
    void refreshAndReplace()
            throws IOException
    {
        createIceberg("src", "");
        long first = snapshotId("src");
        run(shallow("src", "copy", AS_ICEBERG, "mode => 'refresh'", "properties => MAP(ARRAY['comment'], ARRAY['mine'])"));
        long cloned = snapshotId("copy");
        run(refresh("copy"), shallow("src", "copy", AS_ICEBERG, "mode => 'if_not_exists'"));
        assertThat(snapshotId("copy")).isEqualTo(cloned);
        assertFails(shallow("src", "copy", AS_ICEBERG), TABLE_ALREADY_EXISTS, "already exists");

        List<Object> manifests = column("SELECT path FROM " + ice("copy$manifests"));
        inIceberg("ALTER TABLE src ADD COLUMN extra integer", "INSERT INTO src VALUES (5, 'c', 1)");
        assertThat(cloneState("copy", "versions_behind")).isEqualTo(1L);
        run(refresh("copy"));
        assertSameRows(ice("copy"), ice("src"));
        assertThat(column("SELECT path FROM " + ice("copy$manifests"))).containsAll(manifests).hasSize(2);
        assertThat((String) value("SHOW CREATE TABLE " + ice("copy"))).contains("COMMENT 'mine'");
        assertThat(ids(ice("copy") + " FOR VERSION AS OF " + cloned)).containsExactly(1, 2, 3, 4);

        inIceberg("DELETE FROM copy WHERE id = 5");
        assertFails(refresh("copy"), DELTA_CLONE_HAS_CHANGES, "changed rows");
        inIceberg("ALTER TABLE copy ADD COLUMN own date");
        assertFails(refresh("copy"), DELTA_CLONE_HAS_CHANGES, "schema");
        run("CALL system.refresh_clone('%s.copy', true)".formatted(schema));
        assertSameRows(ice("copy"), ice("src"));

        // Garbage collection is on from here, and must find no snapshot that borrows
        Map<Path, HashCode> before = contents(icebergFolder("src"));
        run(deep("src", "copy", AS_ICEBERG, "mode => 'replace'", "version => " + first));
        assertThat(rows("SELECT * FROM %s WHERE id > 3".formatted(ice("copy")))).containsExactly(row(4, "5%"));
        expireSnapshots("copy");
        inIceberg("DROP TABLE copy");
        assertThat(contents(icebergFolder("src"))).isEqualTo(before);
    }

    @Test
    void aFileThatAReplaceBringsBackSurvivesExpiry()
            throws IOException
    {
        createIceberg("src", "");
        run(deep("src", "copy", AS_ICEBERG));
        Files.delete(path((String) value("SELECT \"$path\" FROM %s WHERE id = 1".formatted(ice("copy")))));
        Path old = Files.setLastModifiedTime(path((String) value("SELECT \"$path\" FROM %s WHERE id = 3".formatted(ice("copy")))), FileTime.fromMillis(1000));
        inIceberg("DELETE FROM copy WHERE p = '5%'");

        run(deep("src", "copy", AS_ICEBERG, "mode => 'replace'"));

        assertThat(Files.getLastModifiedTime(old)).isGreaterThan(FileTime.fromMillis(1000));
        expireSnapshots("copy");
        assertSameRows(ice("copy"), ice("src"));
    }

    @Test
    void aFailedCreationGoesOnInItsFolder()
            throws IOException
    {
        createIceberg("src", "");
        Path lost = path((String) value("SELECT \"$path\" FROM %s WHERE id = 1".formatted(ice("src"))));
        Path aside = Files.move(lost, lost.resolveSibling("aside"));
        String location = lake.newLocation();
        String statement = deep("src", "copy", AS_ICEBERG, "location => '%s'".formatted(location));

        assertFails(statement, DELTA_CLONE_FILE_MISSING, lost.getFileName().toString());
        assertThat(column("SHOW TABLES")).containsExactly("src");
        Files.move(aside, lost);
        run(statement);

        assertSameRows(ice("copy"), ice("src"));
        assertThat(dataFiles(path(location).resolve("data"))).hasSize(2);
    }

    @Test
    void expiryWaitsForTheClonesOwnBorrowers()
    {
        createIceberg("src", "");
        run(deep("src", "old", AS_ICEBERG, "expires_after => '0s'"), shallow("old", "child", AS_ICEBERG), shallow("old", "delta_child"), maintain());
        Path old = icebergFolder("old");

        inIceberg("DROP TABLE child");
        run(maintain());

        assertThat(column("SHOW TABLES")).containsExactlyInAnyOrder("src", "delta_child");
        assertSameRows("delta_child", ice("src"));

        run("CALL system.undrop_table('%s.old')".formatted(schema));
        assertThat(icebergFolder("old")).isEqualTo(old);
        assertSameRows(ice("old"), ice("src"));
    }

    @Test
    void upkeepGuardsTheSourceAgainAfterCreateOrReplace()
            throws IOException
    {
        createIceberg("src", "");
        Map<Path, HashCode> before = contents(icebergFolder("src"));
        run(shallow("src", "kept", AS_ICEBERG), shallow("src", "deepened", AS_ICEBERG));
        inIceberg("CREATE OR REPLACE TABLE kept AS SELECT 7 id", "CREATE OR REPLACE TABLE deepened WITH (partitioning = ARRAY['p']) AS SELECT * FROM src");
        assertThat(cloneState("kept", "status")).isEqualTo("at_risk");

        run(deep("src", "deepened", AS_ICEBERG, "mode => 'replace'"));
        inIceberg("DROP TABLE deepened");
        run(maintain());
        inIceberg("DROP TABLE kept");

        assertThat(contents(icebergFolder("src"))).isEqualTo(before);
    }

    @Test
    void betweenCatalogs()
    {
        String other = schema + "_other";
        lake.addCatalog(other, Map.of("hive.metastore.catalog.dir", "file://" + lake.folder().resolve(Lake.CATALOG), "delta.clone.accept-from", Lake.CATALOG));
        inIceberg("CREATE TABLE src AS SELECT 1 id");
        String statement = "CALL system.shallow_clone(source => '%s.src', target => '%s.%1$s.copy', mode => 'replace', %s)".formatted(schema, other, AS_ICEBERG);
        run(statement);
        inIceberg("INSERT INTO src VALUES 2");

        assertThatThrownBy(() -> lake.execute(Session.builder(session).setIdentity(Identity.ofUser("stranger")).build(), statement)).hasMessageContaining("not a clone that you made");
        run("CALL system.refresh_clone('%s.%s.copy')".formatted(other, schema));

        assertThat(ids(ice("copy"))).containsExactly(1, 2);
    }

    @Test
    void badRequestsAreNamed()
    {
        inIceberg("CREATE TABLE src (id integer)");
        run("CREATE TABLE delta (id integer)", shallow("src", "copy", AS_ICEBERG));

        String folder = folder("delta").resolve("nothing").toString();
        assertFails(
                "CALL system.deep_clone(source => '%s', target => '%s.x', %s)".formatted(folder, schema, AS_ICEBERG),
                DELTA_CLONE_NOT_AN_ICEBERG_TABLE,
                "no Iceberg metadata");
        assertFails(shallow("src", "delta", AS_ICEBERG, "mode => 'replace'"), DELTA_CLONE_CANNOT_REPLACE, "keeps its format");
        assertFails(shallow("copy", "src", AS_ICEBERG, "mode => 'replace'"), DELTA_CLONE_CANNOT_REPLACE, "descends from it");
        assertFails(refresh("src"), DELTA_CLONE_NOT_A_CLONE, "records no source");
        assertFails(shallow("src", "x", AS_ICEBERG, "location => '%s/inner'".formatted(icebergFolder("src"))), DELTA_CLONE_LOCATION_OVERLAP, "source's folder");
        assertFails(shallow("src", "x", AS_ICEBERG, "properties => MAP(ARRAY['gc.enabled'], ARRAY['true'])"), DELTA_CLONE_INVALID_PROPERTY, "gc.enabled");
        assertFails(shallow("copy", "x", "location => '%s/inner'".formatted(icebergFolder("src"))), DELTA_CLONE_LOCATION_OVERLAP, "source's folder");
        assertFails(shallow("src", "x", AS_ICEBERG, "read_only => true"), DELTA_CLONE_INVALID_ARGUMENT, "read_only");
        assertFails(shallow("src", "x", AS_ICEBERG, "link => 'hard'"), DELTA_CLONE_INVALID_ARGUMENT, "link");
        assertFails(deep("src", "x", PINNED), DELTA_CLONE_INVALID_ARGUMENT, "pin_snapshot");
        assertFails(shallow("delta", "x", PINNED), DELTA_CLONE_INVALID_ARGUMENT, "pin_snapshot");
        assertThat(ids(ice("copy"))).isEmpty();
    }
}
