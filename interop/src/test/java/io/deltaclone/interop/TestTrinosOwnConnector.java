package io.deltaclone.interop;

import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Trino 476's Delta connector on clones of an Iceberg table. It is the release that bin/benchmark installs.
 */
@Tag("slow")
final class TestTrinosOwnConnector
        extends SharedLakeTest
{
    private static final String QUERY = "SELECT id, note, s.c, s.\"b c\", list[1].e FROM ";

    @Test
    void readsAndRewritesRenamedFields()
            throws IOException, SQLException
    {
        OwnConnector.assumeInstalled();
        Session iceberg = lake.inIceberg(session);
        Stream.of(
                """
                CREATE TABLE src AS SELECT id, 'x' x, CAST(ROW(id, 'n') AS row(a bigint, "b c" varchar)) s,
                    CAST(ARRAY[ROW('e')] AS array(row(e varchar))) list FROM UNNEST(sequence(1, 3)) t(id)""",
                "ALTER TABLE src RENAME COLUMN s.a TO c",
                "INSERT INTO src SELECT id + 3, x, s, list FROM src",
                "ALTER TABLE src RENAME COLUMN x TO note",
                "INSERT INTO src SELECT id + 6, note, s, list FROM src WHERE id < 4").forEach(sql -> lake.execute(iceberg, sql));
        run("CALL system.shallow_clone('%1$s.src', '%1$s.thin')".formatted(schema),
                "CALL system.deep_clone('%1$s.src', '%1$s.fat')".formatted(schema));
        List<List<Object>> expected = Rows.of(lake.execute(iceberg, QUERY + "src"));
        assertThat(expected).hasSize(9);

        try (OwnConnector own = new OwnConnector(); Statement trino = own.connection().createStatement()) {
            trino.execute("CREATE SCHEMA s");
            for (String clone : List.of("thin", "fat")) {
                trino.execute("CALL system.register_table('s', '%s', '%s')".formatted(clone, onS3(folder(clone))));
                assertThat(Rows.of(trino.executeQuery(QUERY + clone))).containsExactlyInAnyOrderElementsOf(expected);
            }
            trino.execute("ALTER TABLE fat EXECUTE optimize");
            assertThat(Rows.of(trino.executeQuery("SELECT count(DISTINCT \"$path\") FROM fat"))).containsExactly(row(1L));
            assertThat(Rows.of(trino.executeQuery(QUERY + "fat"))).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    // That connector does not write to local disk.
    private static String onS3(Path table)
            throws IOException
    {
        String bucket = Minio.shared().createBucket();
        for (Path file : files(table)) {
            Minio.shared().client().putObject(request -> request.bucket(bucket).key("t/" + table.relativize(file)), file);
        }
        return "s3://%s/t".formatted(bucket);
    }
}
