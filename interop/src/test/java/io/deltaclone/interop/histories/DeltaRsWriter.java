package io.deltaclone.interop.histories;

import io.deltaclone.interop.DeltaRs;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;

import static io.deltaclone.interop.histories.ColumnType.pick;
import static java.util.stream.Collectors.joining;

record DeltaRsWriter(RandomTable table, Random random)
        implements PeerWriter
{
    private static final List<String> CODECS = List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "BROTLI", "LZ4", "LZ4_RAW", "ZSTD");

    // It logs the partition value -4.12 as "-4.-12", and then can't read the table
    static boolean canPartitionBy(ColumnType type)
    {
        return type.isScalar() && !type.spark().matches("decimal.*, [1-9].*");
    }

    @Override
    public void create(Path folder)
    {
        write(folder, table.newRows(), "mode='error', configuration={'delta.checkpoint.writeStatsAsStruct': '%s'}".formatted(
                random.nextBoolean()));
    }

    @Override
    public void append(Path folder, ColumnType.Literal rows)
    {
        write(folder, rows, "mode='append'");
    }

    @Override
    public String change(Path folder, long latestVersion)
    {
        if (random.nextInt(12) == 0) {
            write(folder, table.newRows(), "mode='overwrite'");
            return "overwrite";
        }
        String call = pick(
                List.of(
                        "delete('%s')".formatted(table.someRows()),
                        "delete('\"%s\" IS NULL')".formatted(table.partitionColumns().stream().findFirst().orElse("id")),
                        "update({'id': 'id + 1000'}, predicate='%s')".formatted(table.someRows()),
                        "optimize.compact()",
                        "restore(%s)".formatted(random.nextLong(Math.max(latestVersion, 1))),
                        "create_checkpoint()",
                        "create_checkpoint()",
                        "compact_logs(%s, %s)".formatted(random.nextLong(Math.max(latestVersion, 1)), latestVersion)),
                random);
        DeltaRs.shared().python(folder, "deltalake.DeltaTable(location)." + call);
        return call;
    }

    @Override
    public void addConstraint(Path folder)
    {
        DeltaRs.shared().python(folder, "deltalake.DeltaTable(location).alter.add_constraint({'counted': '%s'})".formatted(CONSTRAINT));
    }

    @Override
    public List<List<Object>> read(Path folder)
    {
        return DeltaRs.shared().read(folder);
    }

    private void write(Path folder, ColumnType.Literal rows, String options)
    {
        DeltaRs.shared().python(folder,
                """
                import datetime, decimal
                schema = pyarrow.schema([('id', pyarrow.int64()), %s])
                rows = pyarrow.table([pyarrow.array(column, field.type) for column, field in zip(zip(*%s), schema)], schema=schema)
                properties = deltalake.WriterProperties(
                    compression='%s', max_row_group_size=%s, data_page_row_count_limit=1, write_batch_size=1)
                deltalake.write_deltalake(location, rows, partition_by=[%s] or None, writer_properties=properties, %s)
                """.formatted(
                        table.columns().entrySet().stream()
                                .map(column -> "('%s', %s)".formatted(column.getKey(), column.getValue().arrow()))
                                .collect(joining(", ")),
                        rows.python(),
                        pick(CODECS, random),
                        random.nextInt(1, 6),
                        table.partitionColumns().stream().map("'%s'"::formatted).collect(joining(", ")),
                        options));
    }
}
