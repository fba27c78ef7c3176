package io.deltaclone.interop;

import io.deltaclone.scan.ScanTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What delta-rs gets wrong in its logs must cost no row, here or in a clone that Spark reads.
 */
final class TestDeltaRsFaults
        extends ScanTest
{
    private final Path source = Workspace.newFolder("source");

    @Test
    void tombstoneOfANullPartitionInACheckpoint()
            throws IOException
    {
        write("{'id': [1, 2], 'p': [None, 'a']}, partition_by=['p']");
        Path removed = path((String) value("SELECT \"$path\" FROM t WHERE id = 1"));
        DeltaRs.shared().python(source, "table = deltalake.DeltaTable(location)\ntable.delete('id = 1')\ntable.create_checkpoint()");
        Files.setLastModifiedTime(removed, FileTime.fromMillis(0));
        String vacuum = "CALL system.vacuum('%s', 't', '7d')".formatted(schema);

        run("CALL system.shallow_clone('%1$s.t', '%1$s.dev')".formatted(schema), vacuum);
        assertThat(rows("SELECT * FROM dev")).containsExactly(row(2L, "a"));
        run("ALTER TABLE t SET PROPERTIES checkpoint_interval = 1", vacuum);
        assertThat(source.resolve("_delta_log/00000000000000000002.checkpoint.parquet")).exists();
        assertThat(removed).as("its tombstone came through their checkpoint and ours").exists();
        assertThat(DeltaRs.shared().read(source)).containsExactly(row(2L, "a"));
    }

    @Test
    void tombstoneOfANullPartitionInOurCheckpoint()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p'], checkpoint_interval = 1) AS SELECT BIGINT '1' id, nullif('a', 'a') p");
        run("DELETE FROM t");
        DeltaRs.shared().python(folder("t"),
                """
                deltalake.write_deltalake(location, pyarrow.table({'id': [2], 'p': ['b']}), mode='append')
                deltalake.DeltaTable(location).vacuum(dry_run=True)
                """);
        assertThat(folder("t").resolve("_delta_log/00000000000000000002.checkpoint.parquet")).exists();
        assertThat(rows("SELECT * FROM t")).containsExactly(row(2L, "b"));
    }

    @Test
    void clampedAndRoundedBoundsOfDecimals()
    {
        write(
                """
                {'whole': pyarrow.array([Decimal(10**20), Decimal(-10**21)], pyarrow.decimal128(38, 0)),
                 'near': pyarrow.array([Decimal(2**53 + 1), Decimal(1)], pyarrow.decimal128(18, 0)),
                 's': pyarrow.array([(Decimal('1.500000000000000001'),), (Decimal(1),)],
                                   pyarrow.struct([('x', pyarrow.decimal128(38, 18))])),
                 'p': [1, 1]}, partition_by=['p']
                """.strip());
        List<String> conditions = List.of(
                "whole = CAST('100000000000000000000' AS decimal(38, 0))",
                "whole < CAST('-100000000000000000000' AS decimal(38, 0))",
                "near = CAST('9007199254740993' AS decimal(18, 0))",
                "s.x > CAST('1.5' AS decimal(38, 18))");
        run("CALL system.shallow_clone('%1$s.t', '%1$s.dev')".formatted(schema));
        String count = conditions.stream().map("SELECT count(*) FROM @ WHERE "::concat).collect(joining(" UNION ALL "));
        assertThat(column(count.replace("@", "t"))).containsExactly(1L, 1L, 1L, 1L);
        assertThat(Spark.shared().sql(count.replace("@", Spark.table(folder("dev"))))).hasSize(4).containsOnly(row(1L));
        assertThat(value("SELECT data.whole.max FROM \"t$partitions\"")).isNull();
        assertThat(measure("SELECT near FROM dev WHERE s.x > 1.6").bytesRead()).as("a loosened bound still skips").isZero();

        run("MERGE INTO dev USING t ON dev.whole = t.whole AND t.near > 1 "
                + "WHEN NOT MATCHED AND t.near > 1 THEN INSERT (whole) VALUES (t.whole)");
        assertThat(value("SELECT count(*) FROM dev")).isEqualTo(2L);
    }

    @Test
    void nullsOfAMapCountedForAColumn()
    {
        write("{'value': [7], 'm': pyarrow.array([[('k', None)]], pyarrow.map_(pyarrow.string(), pyarrow.int64()))}");
        assertThat((String) value("SELECT stats FROM \"t$files\"")).as("the fault").containsPattern("\"nullCount\":\\{[^}]*\"value\":1");
        assertThat(column("SELECT value FROM t WHERE value = 7")).containsExactly(7L);
        run("CALL system.deep_clone('%1$s.t', '%1$s.dev')".formatted(schema));
        assertThat(Spark.shared().sql("SELECT value FROM %s WHERE value IS NOT NULL".formatted(Spark.table(folder("dev")))))
                .containsExactly(row(7L));
    }

    @Test
    void partitionValuesThatWeWriteArriveUnchanged()
    {
        // The comment crosses the JSON writer's buffers at every alignment
        String name = Character.toString(0x20BB7);
        String comment = (name + "abc").repeat(5000);
        run("CREATE TABLE t COMMENT '%s' WITH (partitioned_by = ARRAY['s', 'd', 'r']) AS ".formatted(comment)
                + "SELECT * FROM (VALUES (1, U&'\\+020BB7', 0e0, REAL '0'), (2, U&'\\+020BB7', -0e0, REAL '0'), "
                + "(3, U&'\\+020BB7', 0e0, REAL '-0')) v(id, s, d, r)");
        assertThat(DeltaRs.shared().read(folder("t")))
                .containsExactlyInAnyOrder(row(1L, name, 0.0, 0.0), row(2L, name, -0.0, 0.0), row(3L, name, 0.0, -0.0));
        DeltaRs.shared().python(folder("t"), "assert deltalake.DeltaTable(location).metadata().description == '%s'".formatted(comment));
    }

    private void write(String columnsAndOptions)
    {
        DeltaRs.shared().python(source,
                """
                from decimal import Decimal
                def write(columns, **options):
                    deltalake.write_deltalake(location, pyarrow.table(columns), **options)
                write(%s)
                """.formatted(columnsAndOptions));
        run("CALL system.register_table('%s', 't', 'file://%s')".formatted(schema, source));
    }
}
