package io.deltaclone.benchmark;

import io.deltaclone.interop.Minio;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.deltaclone.benchmark.Step.NOTHING;
import static io.deltaclone.benchmark.Trino.location;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Both connectors write the same rows, and Trino 476 reads both results.
 */
final class Writes
{
    private static final Runs WARM_UPS = Runs.warmUps(3);
    private static final String COLUMNS = "orderkey, partkey, suppkey, linenumber, quantity, extendedprice, discount, tax, returnflag, linestatus, " +
            "shipdate, commitdate, receiptdate, shipinstruct, shipmode, comment";

    // Updates about one row in a hundred, in every file, and inserts as many.
    private static final String MERGE =
            """
            MERGE INTO %s t
            USING (SELECT *, IF(orderkey %% 101 = 0, orderkey, -orderkey) AS newkey FROM %s WHERE orderkey %% 101 < 2) s
            ON t.orderkey = s.newkey AND t.linenumber = s.linenumber
            WHEN MATCHED THEN UPDATE SET quantity = s.quantity + 1, comment = 'merged'
            WHEN NOT MATCHED THEN INSERT VALUES (%s)
            """;

    private final Stage stage;
    private final Trino ours;
    private final Trino stock;
    private final Map<Trino, List<List<Object>>> digests = new HashMap<>();

    Writes(Stage stage)
            throws Exception
    {
        this.stage = stage;
        this.ours = stage.servers().ours();
        this.stock = stage.servers().stock();
    }

    void createTableAs()
            throws Exception
    {
        Path sample = stage.tables().tpch().resolve("sample");
        race("`CREATE TABLE AS` on a sample", List.of(), creating(ours, sample, WARM_UPS), creating(stock, sample, WARM_UPS));
        Path source = stage.tables().tpch().resolve("lineitem");
        String work = "`CREATE TABLE AS` on TPC-H " + stage.tables().tpchScale() + " lineitem";
        List<Timings> timings = race(work, List.of(source), creating(ours, source, Runs.ONLY_WARM), creating(stock, source, Runs.ONLY_WARM));
        stage.report().add(work, timings.getFirst(), timings.getLast(), Target.NO_SLOWER);
    }

    /**
     * On MinIO, since Trino 476 refuses to change a table on local disk.
     */
    void merge()
            throws Exception
    {
        String bucket = Minio.shared().createBucket();
        Path sample = stage.tables().tpch().resolve("sample");
        race("`MERGE` on a sample", List.of(), merging(ours, sample, bucket, WARM_UPS), merging(stock, sample, bucket, WARM_UPS));
        Path source = stage.tables().tpch().resolve("lineitem");
        String work = "`MERGE` on TPC-H " + stage.tables().tpchScale() + " lineitem, on MinIO";
        List<Timings> timings = race(work, List.of(source, Minio.shared().folderOf(bucket)), merging(ours, source, bucket, Runs.ONLY_WARM), merging(stock, source, bucket, Runs.ONLY_WARM));
        stage.report().add(work, timings.getFirst(), timings.getLast(), Target.NO_SLOWER);
    }

    private Contestant creating(Trino trino, Path source, Runs runs)
            throws SQLException
    {
        Path target = stage.folders().fresh("created");
        String sql = "CREATE TABLE %s WITH (location = %s) AS SELECT * FROM %s".formatted(Trino.table(target), location(target), trino.register(source));
        return new Contestant(trino.name(), runs, trino::forgetLogs, NOTHING, () -> trino.sql(sql), () -> {
            assertThat(target.resolve("_delta_log/_trino_meta/extended_stats.json")).isNotEmptyFile();
            digest(trino, location(target));
            trino.dropAndDelete(target);
        });
    }

    private Contestant merging(Trino trino, Path source, String bucket, Runs runs)
            throws SQLException
    {
        String name = stage.folders().fresh("merged").getFileName().toString();
        String location = "'s3://%s/%s'".formatted(bucket, name);
        String folder = "minio/%s/%s".formatted(bucket, name);
        String sql = MERGE.formatted(name, trino.register(source), COLUMNS.replace("orderkey", "newkey").replaceAll("\\w+", "s.$0"));
        Step upload = () -> {
            Programs.mc(Minio.shared(), "mirror", source, folder);
            trino.sql("CALL system.register_table('bench', '%s', %s)".formatted(name, location));
        };
        return new Contestant(trino.name(), runs, trino::forgetLogs, upload, () -> trino.sql(sql), () -> {
            digest(trino, location);
            trino.sql("DROP TABLE " + name);
            Programs.mc(Minio.shared(), "rm", "--recursive", "--force", folder + "/");
        });
    }

    private List<Timings> race(String work, List<Path> sources, Contestant... contestants)
            throws Exception
    {
        digests.clear();
        List<Timings> timings = stage.race().run(work, sources, contestants);
        assertThat(digests.get(ours)).as("the count and checksum of our rows").isNotEmpty().isEqualTo(digests.get(stock));
        return timings;
    }

    // Once for each writer in a race, since it reads the whole table.
    private void digest(Trino writer, String location)
            throws SQLException
    {
        if (!digests.containsKey(writer)) {
            stock.sql("CALL system.register_table('bench', 'written', %s)".formatted(location));
            try {
                digests.put(writer, stock.sql("SELECT count(*), checksum(ROW(%s)) FROM written".formatted(COLUMNS)));
            }
            finally {
                stock.sql("CALL system.unregister_table('bench', 'written')");
            }
        }
    }
}
