package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Secrets;
import io.trino.Session;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Other engines write a table before and after its purge.
 */
final class TestPurgedTables
{
    private static final String SECRET = "Zq7secret";

    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();
    private final String location = lake.newLocation();

    @ParameterizedTest
    @ValueSource(strings = {
            "delta.enableChangeDataFeed = true",
            "delta.enableDeletionVectors = true, delta.enableRowTracking = true, delta.enableInCommitTimestamps = true, "
                    + "delta.checkpointPolicy = 'v2', delta.columnMapping.mode = 'name'",
    })
    @Tag("slow")
    void sparkGoesOnAndSeesNothingOld(String properties)
            throws IOException
    {
        inSpark("CREATE TABLE @ (id int, name string) USING delta TBLPROPERTIES (delta.checkpointInterval = 2, %s)".formatted(properties));
        inSpark("INSERT INTO @ VALUES (1, 'ann'), (2, '%s'), (3, 'cy')".formatted(SECRET));
        inSpark("INSERT INTO @ VALUES (4, 'dee')");
        inSpark("DELETE FROM @ WHERE id = 2");
        String all = "SELECT id, name%s FROM @".formatted(properties.contains("RowTracking") ? ", _metadata.row_id" : "");
        List<List<Object>> before = inSpark(all);
        long purged = purge();

        // Spark still has the earlier snapshot cached
        assertThat(inSpark(all)).containsExactlyInAnyOrderElementsOf(before);
        Spark.shared().forgetLogs();
        assertThat(inSpark(all)).containsExactlyInAnyOrderElementsOf(before);
        for (long version = 0; version < purged; version++) {
            String travel = "SELECT * FROM @ VERSION AS OF " + version;
            assertThatThrownBy(() -> inSpark(travel)).isInstanceOf(PeerException.class);
        }
        assertThatThrownBy(() -> inSpark("SELECT * FROM table_changes('@', 1)")).isInstanceOf(PeerException.class);
        assertThat(inSpark("DESCRIBE HISTORY @")).map(commit -> commit.get(4)).containsOnly("PURGE", "PURGED");

        inSpark("INSERT INTO @ VALUES (5, 'eve')");
        inSpark("DELETE FROM @ WHERE id = 1");
        inSpark("VACUUM @");
        assertThat(inSpark("SELECT id FROM @ VERSION AS OF " + purged)).containsExactlyInAnyOrder(row(1), row(3), row(4));
        assertThat(lake.rows(session, "SELECT id FROM t ORDER BY id")).containsExactly(List.of(3), List.of(4), List.of(5));
        assertThat(Secrets.find(lake.tableFolder(session, "t"), SECRET)).isEmpty();
    }

    @Test
    void deltaRsGoesOnButNotFromAnEarlierVersion()
            throws IOException
    {
        DeltaRs deltaRs = DeltaRs.shared();
        String rows = "pyarrow.table({'id': pyarrow.array([%s], pyarrow.int32()), 'name': [%s]})";
        deltaRs.python(location,
                """
                deltalake.write_deltalake(location, %s)
                deltalake.early = deltalake.DeltaTable(location)
                deltalake.DeltaTable(location).delete('id = 2')
                deltalake.DeltaTable(location).create_checkpoint()""".formatted(rows.formatted("1, 2", "'ann', '" + SECRET + "'")));
        purge();

        assertThatThrownBy(() -> deltaRs.python(location, "deltalake.early.delete()")).isInstanceOf(PeerException.class);
        assertThatThrownBy(() -> deltaRs.python(location, "deltalake.DeltaTable(location, version=0).to_pyarrow_table()"))
                .isInstanceOf(PeerException.class);
        deltaRs.python(location, "deltalake.write_deltalake(location, %s, mode='append')".formatted(rows.formatted("3", "'cy'")));
        assertThat(deltaRs.read(location)).containsExactlyInAnyOrder(row(1, "ann"), row(3, "cy"));
        assertThat(lake.rows(session, "SELECT id FROM t ORDER BY id")).containsExactly(List.of(1), List.of(3));
    }

    /**
     * @return the version at which the table's history now begins
     */
    private long purge()
            throws IOException
    {
        lake.execute(session, "CALL system.register_table('%s', 't', '%s')".formatted(session.getSchema().orElseThrow(), location));
        Path folder = lake.tableFolder(session, "t");
        assertThat(Secrets.find(folder, SECRET)).isNotEmpty();
        lake.execute(session, "ALTER TABLE t EXECUTE purge");
        assertThat(Secrets.find(folder, SECRET)).isEmpty();
        return (long) lake.value(session, "SELECT version FROM \"t$history\"");
    }

    private List<List<Object>> inSpark(String template)
    {
        return Spark.shared().sql(template.replace("@", Spark.table(location)));
    }
}
