package io.deltaclone.interop;

import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.TestingStorage;
import io.deltaclone.testing.Damage;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import software.amazon.awssdk.core.sync.RequestBody;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Tables by Spark, copies on MinIO, and a coordinator that runs no task.
 */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestRepairOnS3
{
    private static final String PRIMARY = "primary_site";
    private static final String STANDBY = "standby_site";
    private static final int IN_FIRST_PAGE = 100;

    @AutoClose
    private Minio standby;
    @AutoClose
    private FaultyProxy primary;
    @AutoClose
    private Lake lake;

    @BeforeAll
    void start()
    {
        standby = new Minio(Workspace.newFolder("standby"));
        primary = FaultyProxy.beforeMinio();
        lake = Lake.builder().workers(1).runner(runner -> runner.addCoordinatorProperty("node-scheduler.include-coordinator", "false")).build();
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.put("s3.endpoint", primary.endpoint());
        lake.addCatalog(PRIMARY, properties);
        properties.putAll(Map.of("s3.endpoint", standby.endpoint().toString(), "delta.clone.accept-from", PRIMARY));
        lake.addCatalog(STANDBY, properties);
        lake.execute("CREATE SCHEMA %s.main".formatted(PRIMARY));
        lake.execute("CREATE SCHEMA %s.main".formatted(STANDBY));
    }

    @Test
    void aReplicaOnAnotherServerIsRepairedFromItsSourceAndVerifiedWithoutIt()
    {
        String source = sparkTable("orders", "s3://%s/orders".formatted(Minio.shared().createBucket()));
        String replica = STANDBY + ".main.orders";
        deepClone(source, replica, standby);
        StoragePath file = anyFile(replica);
        byte[] sound = flipBit(standby, file);

        assertThat(verify(replica)).containsExactly(List.of(file.toString(), "bad_checksum", true));
        lake.execute("ALTER TABLE %s EXECUTE repair(level => 'content')".formatted(replica));
        assertThat(read(standby, file)).isEqualTo(sound);

        StoragePath original = anyFile(source);
        byte[] originalBytes = read(Minio.shared(), original);
        Minio.shared().client().deleteObject(request -> request.bucket(original.authority()).key(key(original)));
        lake.execute("ALTER TABLE %s EXECUTE repair".formatted(source));
        assertThat(read(Minio.shared(), original)).isEqualTo(originalBytes);

        primary.reset();
        assertThat(verify(replica)).isEmpty();
        assertThat(primary.requests()).as("requests to the source's store").isEmpty();
        primary.injectAlways(FaultyProxy.Fault.DENY, _ -> true);
        try {
            flipBit(standby, file);
            assertThat(verify(replica)).containsExactly(List.of(file.toString(), "bad_checksum", false));
        }
        finally {
            primary.reset();
        }
    }

    @Test
    void aCopyOnTheServerGoesByTheStoresChecksum()
    {
        String source = sparkTable("events", "s3://%s/events".formatted(Minio.shared().createBucket()));
        String copy = PRIMARY + ".main.events_copy";
        deepClone(source, copy, Minio.shared());
        StoragePath file = anyFile(copy);
        assertThat(Minio.shared().client().listObjectsV2(request -> request.bucket(file.authority())).contents())
                .noneMatch(object -> object.key().endsWith(".crc32c"));
        assertThat(verify(source)).isEmpty();

        byte[] sound = flipBit(Minio.shared(), file);
        assertThat(verify(copy)).containsExactly(List.of(file.toString(), "bad_checksum", true));
        lake.execute("ALTER TABLE %s EXECUTE repair(level => 'content')".formatted(copy));
        assertThat(read(Minio.shared(), file)).isEqualTo(sound);

        String second = PRIMARY + ".main.events_second";
        deepClone(source, second, Minio.shared());
        for (String table : List.of(source, copy)) {
            lake.execute("SELECT DISTINCT \"$path\" FROM " + table).getOnlyColumn().map(path -> StoragePath.parse((String) path))
                    .forEach(path -> Minio.shared().client().deleteObject(request -> request.bucket(path.authority()).key(key(path))));
        }
        Minio.shared().client().listObjectsV2(request -> request.bucket(file.authority())).contents()
                .forEach(object -> Minio.shared().client().deleteObject(request -> request.bucket(file.authority()).key(object.key())));
        assertThat(verify(second)).isEmpty();
        StoragePath last = anyFile(second);
        flipBit(Minio.shared(), last);
        assertThat(verify(second)).containsExactly(List.of(last.toString(), "unverified", false));
    }

    @Test
    void theChecksumOfAnUploadInPartsCanBeRecomputed()
            throws IOException
    {
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.put("s3.streaming.part-size", "5MB");
        try (TestingStorage catalog = new TestingStorage(properties)) {
            Storage storage = catalog.storage();
            StoragePath path = storage.locate("s3://%s/large".formatted(Minio.shared().createBucket()));
            byte[] bytes = TestingStorage.randomBytes(1, 11 << 20);
            TestingStorage.write(storage, path, bytes);
            StoreChecksum checksum = storage.storeChecksum(path).orElseThrow();
            assertThat(checksum.parts()).hasSize(3);

            for (boolean flipped : List.of(false, true)) {
                bytes[6 << 20] ^= (byte) (flipped ? 1 : 0);
                StoreChecksum.Check check = checksum.begin();
                check.update(bytes, 0, bytes.length);
                assertThat(check.matches()).isEqualTo(!flipped);
            }
        }
    }

    @Test
    void sparksPageChecksumsVouchForItsFilesAndItReadsARepairedClone()
            throws IOException
    {
        Path folder = Workspace.newFolder("pages");
        String source = sparkTable("pages", "file://" + folder);
        Spark.shared().sql("ALTER TABLE %s SET TBLPROPERTIES (delta.enableDeletionVectors = true)".formatted(Spark.table(folder)));
        Spark.shared().sql("DELETE FROM %s WHERE id %% 10 = 0".formatted(Spark.table(folder)));
        assertThat(verify(source)).isEmpty();
        lake.execute("CALL %s.system.shallow_clone('main.pages', 'main.pages_dev')".formatted(PRIMARY));
        Path file = Path.of(anyFile(source).path());
        Damage.flipBit(file, IN_FIRST_PAGE);
        assertThat(verify(source)).containsExactly(List.of("file://" + file, "bad_checksum", false));
        Damage.flipBit(file, IN_FIRST_PAGE);

        lake.execute("CALL %s.system.deep_clone('main.pages', 'main.pages_backup')".formatted(PRIMARY));
        Folders.delete(folder);
        lake.execute("ALTER TABLE %s_dev EXECUTE repair".formatted(source));

        Session session = Session.builder(lake.runner().getDefaultSession()).setCatalog(PRIMARY).build();
        String clone = Spark.table(lake.location(session, "pages_dev"));
        Spark.shared().sql("VACUUM " + clone);
        assertThat(Spark.shared().sql("SELECT count(*), sum(id) FROM " + clone)).containsExactly(Rows.row(900, 450_000));
        assertThat(verify(source + "_dev")).isEmpty();
    }

    private String sparkTable(String name, String location)
    {
        Spark.shared().sql("CREATE TABLE %s USING delta AS SELECT id FROM range(0, 1000, 1, 2)".formatted(Spark.table(location)));
        lake.execute("CALL %s.system.register_table('main', '%s', '%s')".formatted(PRIMARY, name, location));
        return PRIMARY + ".main." + name;
    }

    private void deepClone(String source, String target, Minio store)
    {
        lake.execute("CALL %s.system.deep_clone('%s', '%s', 's3://%s/t')".formatted(PRIMARY, source, target, store.createBucket()));
    }

    private List<List<Object>> verify(String table)
    {
        return lake.rows(lake.runner().getDefaultSession(), "SELECT path, problem, repairable FROM TABLE(%s.system.verify('%s', 'content'))"
                .formatted(table.substring(0, table.indexOf('.')), table));
    }

    private StoragePath anyFile(String table)
    {
        return StoragePath.parse((String) lake.execute("SELECT min(\"$path\") FROM " + table).getOnlyValue());
    }

    /**
     * In the writer's name, which no page's checksum covers. The store takes a new checksum of its own.
     *
     * @return the bytes as they were
     */
    private static byte[] flipBit(Minio store, StoragePath file)
    {
        byte[] sound = read(store, file);
        byte[] flipped = sound.clone();
        flipped[new String(sound, ISO_8859_1).lastIndexOf("parquet-mr")] ^= 1;
        store.client().putObject(request -> request.bucket(file.authority()).key(key(file)), RequestBody.fromBytes(flipped));
        return sound;
    }

    private static byte[] read(Minio store, StoragePath file)
    {
        return store.client().getObjectAsBytes(request -> request.bucket(file.authority()).key(key(file))).asByteArray();
    }

    private static String key(StoragePath file)
    {
        return file.path().substring(1);
    }
}
