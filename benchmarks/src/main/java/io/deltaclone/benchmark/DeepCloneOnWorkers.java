package io.deltaclone.benchmark;

import io.deltaclone.interop.FaultyProxy;
import io.deltaclone.interop.Minio;
import io.deltaclone.interop.RealServer;
import io.deltaclone.interop.Workspace;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

import static io.deltaclone.benchmark.Step.NOTHING;
import static java.util.Locale.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A deep clone between two distant stores, on clusters of one worker and of three.
 */
final class DeepCloneOnWorkers
{
    private static final Duration DELAY = Duration.ofMillis(20);
    private static final int COPIES_AT_A_TIME = 1;
    private static final Runs RUNS = new Runs(1, 3, 0);

    private final Stage stage;
    private final int files;

    DeepCloneOnWorkers(Stage stage)
    {
        this.stage = stage;
        this.files = stage.race().isSmall() ? 50 : 1000;
    }

    void run()
            throws Exception
    {
        try (Minio near = new Minio(Files.createDirectory(stage.folders().fresh("near")));
                Minio far = new Minio(Files.createDirectory(stage.folders().fresh("far")));
                FaultyProxy toNear = FaultyProxy.delaying(near.endpoint(), DELAY);
                FaultyProxy toFar = FaultyProxy.delaying(far.endpoint(), DELAY);
                Trino three = start(3, near, toNear, far, toFar);
                Trino one = start(1, near, toNear, far, toFar)) {
            String source = "s3://%s/source".formatted(near.createBucket());
            three.sql("CREATE TABLE source (part integer, id integer) WITH (location = '%s', partitioned_by = ARRAY['part'])"
                    .formatted(source));
            for (int first = 0; first < files; first += 50) {
                three.sql("INSERT INTO source SELECT id, id FROM UNNEST(sequence(%s, %s)) t(id)".formatted(first, first + 49));
            }
            one.sql("CALL system.register_table('bench', 'source', '%s')".formatted(source));
            String work = String.format(ROOT, "deep clone of %,d files between two stores 20 ms away, on three workers", files);
            List<Timings> timings = stage.race().run(work, List.of(), contestant(three, far), contestant(one, far));
            stage.report().add(work, timings.getFirst(), timings.getLast(), new Target("2.5 times faster", 1 / 2.5));
        }
    }

    private Contestant contestant(Trino trino, Minio far)
            throws SQLException
    {
        trino.sql("CREATE SCHEMA far.bench WITH (location = 's3://%s/bench')".formatted(far.createBucket()));
        Step checkRows = Step.once(() -> assertThat(trino.sql("SELECT count(DISTINCT id) FROM far.bench.copy"))
                .containsExactly(List.of((long) files)));
        return new Contestant(
                trino.name(),
                RUNS,
                NOTHING,
                NOTHING,
                () -> trino.sql("ALTER TABLE source EXECUTE deep_clone(target => 'far.bench.copy')"),
                () -> {
                    checkRows.run();
                    trino.sql("DROP TABLE far.bench.copy");
                });
    }

    private Trino start(int workers, Minio near, FaultyProxy toNear, Minio far, FaultyProxy toFar)
            throws IOException, SQLException
    {
        Path data = Files.createDirectory(stage.folders().fresh("cluster"));
        List<String> options = List.of(
                "--heap=1g",
                "--workers=" + workers,
                "--catalog=" + catalog(data, "lake", near, toNear),
                "--catalog=" + catalog(data, "far", far, toFar));
        // Six servers share the cores, which the optimising compiler would keep busy for minutes
        RealServer server = new RealServer(data, options, Map.of());
        return new Trino(workers == 1 ? "our cluster of one worker" : "we", server.connect("lake"), server::close);
    }

    private static Path catalog(Path data, String name, Minio store, FaultyProxy proxy)
            throws IOException
    {
        Path file = Files.copy(Workspace.checkout().resolve("etc/catalog/lake.properties"), data.resolve(name + ".properties"));
        Servers.writeCatalog(file, store.catalogProperties());
        Servers.writeCatalog(file, Map.of(
                "s3.endpoint", proxy.endpoint(),
                "hive.metastore.catalog.dir", "file://" + data.resolve("metastore-" + name),
                "delta.clone.registry-location", "s3://%s/registry".formatted(store.createBucket()),
                "delta.clone.accept-from", "lake",
                "delta.clone.copy-concurrency", Integer.toString(COPIES_AT_A_TIME)));
        return file;
    }
}
