package io.deltaclone.format.delta.damage;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static org.assertj.core.api.Assertions.assertThat;

final class TestChecksums
        extends SharedLakeTest
{
    @Test
    void noCheckpointMakesALostLineFinal()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 2) AS SELECT 1 id", "INSERT INTO t VALUES 2");
        Path commit = folder("t").resolve("_delta_log/00000000000000000001.json");
        List<String> whole = Files.readAllLines(commit);
        rewrite(commit, whole.stream().filter(line -> !line.startsWith("{\"add\"")).toList());

        run("INSERT INTO t VALUES 3");
        assertFails("SELECT id FROM t", DELTA_CLONE_BAD_LOG, "checksum");
        rewrite(commit, whole);
        assertThat(column("SELECT id FROM t ORDER BY id")).containsExactly(1, 2, 3);
    }

    @Test
    void aWritersWrongChecksumCanBePassedOver()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        Path checksum = folder("t").resolve("_delta_log/00000000000000000000.crc");
        Files.writeString(checksum, Files.readString(checksum).replace("\"numFiles\":1", "\"numFiles\":2"));
        assertFails("SELECT id FROM t", DELTA_CLONE_BAD_LOG, "delta.clone.verify-checksums");

        lake.addCatalog(schema, Map.of("hive.metastore.catalog.dir", lake.folder().resolve(Lake.CATALOG).toString(), "delta.clone.verify-checksums", "false"));
        run("INSERT INTO %1$s.%1$s.t SELECT id + 1 FROM %1$s.%1$s.t".formatted(schema));
        assertThat(column("SELECT id FROM t ORDER BY id")).containsExactly(1, 2);
    }

    // As a restore or a bad disk would, it leaves the file's time alone.
    private static void rewrite(Path file, List<String> lines)
            throws IOException
    {
        FileTime time = Files.getLastModifiedTime(file);
        Files.write(file, lines);
        Files.setLastModifiedTime(file, time);
    }
}
