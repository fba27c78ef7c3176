package io.deltaclone.interop;

import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Other tests take Spark's and delta-rs's word for what a table holds, so their values must arrive unchanged.
 */
final class TestPeers
{
    @Test
    void testValuesOfEveryTypeArriveExactly()
    {
        Path table = Workspace.newFolder("types");
        Spark.shared().sql(
                """
                CREATE TABLE %s USING delta AS SELECT
                    1Y a, 9007199254740993L b, 0.1F c, double('NaN') d, 1.50BD e, 'é"' f, X'00ff' g, true h, DATE '1999-12-31' i,
                    TIMESTAMP '2001-02-03 04:05:06.123456+01:00' j, TIMESTAMP_NTZ '2001-02-03 04:05:06.000001' k,
                    array(1, NULL) l, map(2, 'two') m, named_struct('x', 3, 'y', array('z')) n, CAST(NULL AS int) o
                """.formatted(Spark.table(table)));

        List<Object> expected = row(
                1,
                9007199254740993L,
                0.1f,
                Double.NaN,
                new BigDecimal("1.50"),
                "é\"",
                new byte[] {0, -1},
                true,
                LocalDate.of(1999, 12, 31),
                Instant.parse("2001-02-03T03:05:06.123456Z"),
                LocalDateTime.parse("2001-02-03T04:05:06.000001"),
                row(1, null),
                Map.of(2, "two"),
                row(3, row("z")),
                null);
        assertThat(Spark.shared().read(table)).containsExactly(expected);
        assertThat(DeltaRs.shared().read(table)).containsExactly(expected);
        assertThat(DeltaRs.shared().readWithPyarrow(table)).containsExactly(expected);
    }

    @Test
    void testPeersShareTablesOnS3()
    {
        String table = "s3://" + Minio.shared().createBucket() + "/t";
        Spark.shared().sql("CREATE TABLE " + Spark.table(table) + " USING delta AS SELECT 1L id");
        DeltaRs.shared().python(table, "deltalake.write_deltalake(location, pyarrow.table({'id': [2]}), mode='append')");
        assertThat(Spark.shared().read(table)).containsExactlyInAnyOrder(row(1), row(2));
    }

    @Test
    void testRefusalsAreReported()
    {
        Spark spark = Spark.shared();
        DeltaRs deltaRs = DeltaRs.shared();
        assertThatThrownBy(() -> spark.sql("SELECT * FROM missing"))
                .isInstanceOf(PeerException.class)
                .hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");
        assertThatThrownBy(() -> deltaRs.read(Workspace.newFolder("empty")))
                .isInstanceOf(PeerException.class)
                .hasMessageContaining("TableNotFoundError");
    }
}
