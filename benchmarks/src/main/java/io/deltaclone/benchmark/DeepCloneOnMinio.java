package io.deltaclone.benchmark;

import io.deltaclone.interop.Minio;
import software.amazon.awssdk.services.s3.model.S3Object;

import java.sql.SQLException;
import java.util.List;

import static io.deltaclone.benchmark.Step.NOTHING;
import static io.deltaclone.benchmark.Tables.SOURCE_BUCKET;
import static java.util.Locale.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

final class DeepCloneOnMinio
{
    private final Stage stage;
    private final Minio minio;
    private final Trino cloner;
    // The copies are small, and go with the server's folder.
    private String target = "";

    DeepCloneOnMinio(Stage stage)
            throws Exception
    {
        this.stage = stage;
        this.minio = stage.servers().minio();
        this.cloner = stage.servers().cloner();
    }

    void run()
            throws Exception
    {
        stage.race().run("deep clone on MinIO, a sample", List.of(), ours("sample", Runs.warmUps(20)), mc("sample", Runs.warmUps(1)));

        String work = String.format(ROOT, "deep clone on MinIO, %,d files of 10 kB", stage.tables().smallFiles());
        List<Timings> timings = stage.race().run(work, List.of(minio.folderOf(SOURCE_BUCKET)), ours("table", Runs.ONLY_WARM), mc("table", Runs.ONLY_WARM));
        stage.report().add(work, timings.getFirst(), timings.getLast(), Target.NO_SLOWER);
    }

    private Contestant ours(String table, Runs runs)
            throws SQLException
    {
        cloner.sql("CALL system.register_table('bench', 'minio_%2$s', 's3://%1$s/%2$s')".formatted(SOURCE_BUCKET, table));
        Step checkFiles = Step.once(() -> checkCopies(table));
        return new Contestant(
                cloner.name(),
                runs,
                cloner::forgetLogs,
                this::nextTarget,
                () -> cloner.sql("CALL system.deep_clone('bench.minio_%2$s', 'bench.minio_clone', 's3://%1$s/%2$s')".formatted(target, table)),
                () -> {
                    checkFiles.run();
                    assertThat(cloner.sql("SELECT count(*) FROM minio_clone")).isEqualTo(cloner.sql("SELECT count(*) FROM minio_" + table));
                    cloner.sql("DROP TABLE minio_clone");
                });
    }

    private Contestant mc(String table, Runs runs)
    {
        return new Contestant(
                "`mc mirror`",
                runs,
                NOTHING,
                this::nextTarget,
                () -> Programs.mc(minio, "mirror", "minio/" + SOURCE_BUCKET + "/" + table, "minio/" + target + "/" + table),
                Step.once(() -> checkCopies(table)));
    }

    private void nextTarget()
    {
        target = minio.createBucket();
    }

    private void checkCopies(String table)
    {
        assertThat(digests(target, table)).as("digests of the copies").isNotEmpty().isEqualTo(digests(SOURCE_BUCKET, table));
    }

    // The ETag of an object that was written in one piece is its MD5.
    private List<String> digests(String bucket, String table)
    {
        return minio.client().listObjectsV2Paginator(request -> request.bucket(bucket).prefix(table + "/")).contents().stream()
                .filter(object -> !object.key().contains("/_delta_log/"))
                .map(S3Object::eTag)
                .sorted()
                .toList();
    }
}
