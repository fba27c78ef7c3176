package io.deltaclone.interop;

import io.deltaclone.scan.ScanTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Parquet layouts that Spark does not write, but converted tables and other writers have.
 */
final class TestReadingArrowFiles
        extends ScanTest
{
    @Test
    void nanosecondsAreCutOff()
            throws IOException
    {
        run("CREATE TABLE t (moment timestamp(6) with time zone, wall timestamp(6))");
        String columns = "{'moment': pyarrow.array([1999, -1, None], pyarrow.timestamp('ns', 'UTC')), 'wall': pyarrow.array([1999, -1, None], pyarrow.timestamp('ns'))}";
        addFile(columns, "version='2.6'");
        addFile(columns, "use_deprecated_int96_timestamps=True");

        assertThat(rows("SELECT CAST(moment AS varchar), CAST(wall AS varchar), count(*) FROM t GROUP BY 1, 2")).containsExactlyInAnyOrder(
                row("1970-01-01 00:00:00.000001 UTC", "1970-01-01 00:00:00.000001", 2L),
                row("1969-12-31 23:59:59.999999 UTC", "1969-12-31 23:59:59.999999", 2L),
                row(null, null, 2L));
        assertThat(rows("SELECT 1 FROM t WHERE wall = TIMESTAMP '1970-01-01 00:00:00.000001' AND moment < TIMESTAMP '1970-01-01 00:00:00.000002 UTC'")).hasSize(2);
    }

    @Test
    void unsignedIntegersAndOtherLetterCase()
            throws IOException
    {
        run("CREATE TABLE t (a smallint, b integer, c bigint, d decimal(20,0), s row(inner_name varchar, absent bigint), absent date)");
        addFile(
                """
                {'A': pyarrow.array([255], pyarrow.uint8()), 'b': pyarrow.array([65535], pyarrow.uint16()), 'c': pyarrow.array([2**32 - 1], pyarrow.uint32()),
                 'd': pyarrow.array([2**64 - 1], pyarrow.uint64()), 'S': [{'extra': 1, 'Inner_Name': 'x'}], '_change_type': ['stray']}""",
                "version='2.6'");

        assertThat(Rows.of(lake.execute(session, "SELECT * FROM t WHERE a > 200 AND c > 4000000000 AND d > 0")))
                .containsExactly(Rows.row(255, 65535, 4_294_967_295L, new BigDecimal("18446744073709551615"), row("x", null), null));
    }

    @Test
    void shreddedKeysThatDifferInCaseAlone()
            throws IOException
    {
        run("CREATE TABLE t (v variant)");
        addFile(
                """
                {'v': [{'metadata': bytes([1, 2, 0, 1, 2]) + b'Kk', 'typed_value': {'K': {'typed_value': 1.5}, 'k': {'typed_value': 'x'}}}]}""",
                "version='2.6'");

        assertThat(Rows.of(lake.execute(session, "SELECT v FROM t"))).containsExactly(row("{\"K\":1.5,\"k\":\"x\"}"));
    }

    @Test
    void variantsWithAbsentParts()
            throws IOException
    {
        run("CREATE TABLE t (v variant)");
        addFile("{'v': [{'metadata': bytes([1, 0, 0]), 'value': bytes([12, 7])}, {'metadata': bytes([1, 0, 0]), 'value': None}, {'metadata': None, 'value': None}, None]}", "version='2.6'");

        assertThat(Rows.of(lake.execute(session, "SELECT v FROM t"))).containsExactly(row("7"), row("null"), row((Object) null), row((Object) null));
    }

    private void addFile(String columns, String options)
            throws IOException
    {
        Path file = folder("t").resolve(randomNameSuffix() + ".parquet");
        DeltaRs.shared().python(file, "import pyarrow.parquet\npyarrow.parquet.write_table(pyarrow.table(%s), location, %s)".formatted(columns, options));
        commit("t", "{\"add\":{\"path\":\"%s\",\"partitionValues\":{},\"size\":%s,\"modificationTime\":0,\"dataChange\":true}}".formatted(file.getFileName(), Files.size(file)));
    }
}
