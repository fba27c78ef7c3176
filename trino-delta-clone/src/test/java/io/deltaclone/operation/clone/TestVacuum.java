package io.deltaclone.operation.clone;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_RETENTION_TOO_SHORT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

final class TestVacuum
        extends CloneTest
{
    @Test
    void deletesOnlyExpiredFilesThatNoVersionNeeds()
            throws IOException
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['_hour'], deletion_vectors_enabled = true) AS SELECT id, TIMESTAMP '2026-01-01 08:00:00' + (id % 2) * INTERVAL '1' HOUR _hour FROM UNNEST(ARRAY[1, 2, 3, 4, 5, 6]) t(id)");
        run("DELETE FROM t WHERE id = 1", "DELETE FROM t WHERE id = 3", "DELETE FROM t WHERE _hour = TIMESTAMP '2026-01-01 08:00:00'");
        Path table = folder("t");
        Path outside = Files.writeString(Files.createDirectories(path(lake.newLocation())).resolve("theirs.parquet"), "x");
        Files.createSymbolicLink(table.resolve("linked"), outside.getParent());
        Path hidden = Files.writeString(Files.createDirectories(table.resolve("_checkpoints")).resolve("state"), "x");
        Path orphan = Files.writeString(table.resolve("orphan.parquet"), "x");
        for (Path file : files(table)) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
        }
        Path young = Files.writeString(table.resolve("being-written.parquet"), "x");

        run("CALL system.vacuum('%s', 't', '7d')".formatted(schema));
        assertThat(orphan).doesNotExist();
        assertThat(young).exists();
        assertThat(column("SELECT id FROM t FOR VERSION AS OF 1")).hasSize(5);

        vacuum("t");
        assertThat(ids("t")).containsExactly(5);
        // A data file, its vector, and the hidden file
        assertThat(dataFiles(table)).hasSize(3).contains(hidden);
        assertThat(outside).exists();
    }

    @Test
    void aLongRetentionOutlastsTheTablesTombstones()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 1, extra_properties = MAP(ARRAY['delta.deletedFileRetentionDuration'], ARRAY['interval 0 seconds'])) AS SELECT 1 id");
        Files.setLastModifiedTime(getOnlyElement(dataFiles(folder("t"))), FileTime.from(Instant.now().minus(Duration.ofDays(30))));
        run("TRUNCATE TABLE t", "INSERT INTO t VALUES 2", "CALL system.vacuum('%s', 't', '7d')".formatted(schema));
        assertThat(value("SELECT id FROM t FOR VERSION AS OF 0")).isEqualTo(1);
    }

    @Test
    void refusals()
            throws IOException
    {
        createSource("t");
        assertFails("CALL system.vacuum('%s', 't', '6d')".formatted(schema), DELTA_CLONE_RETENTION_TOO_SHORT, "lake.vacuum_min_retention");
        assertFails("CALL system.vacuum('%s', 't', '7')".formatted(schema), DELTA_CLONE_INVALID_ARGUMENT, "retention", "'7d'");
        assertFails("CALL system.vacuum('%s', 't', '7d', 'drop')".formatted(schema), DELTA_CLONE_INVALID_ARGUMENT, "on_clones", "'break'");
        assertFails("CALL system.vacuum('%s', 'missing', '7d')".formatted(schema), TABLE_NOT_FOUND, "missing");
        commit("t", "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"futureFeature\"]}}");
        assertFails("CALL system.vacuum('%s', 't', '7d')".formatted(schema), DELTA_CLONE_UNSUPPORTED_FEATURE, "futureFeature");
    }

    @Test
    void keepsTheVectorOfAnAddThatALaterOneHides()
            throws IOException
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2) t(id)", "DELETE FROM t WHERE id = 1");
        for (Path file : dataFiles(folder("t"))) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
        }
        // As a writer that adds the file again and forgets the remove
        commit("t", "{\"add\":" + actions("t", "add").getFirst() + "}");

        run("CALL system.vacuum('%s', 't', '7d')".formatted(schema));
        assertThat(ids("t")).containsExactly(1, 2);
        assertThat(ids("t FOR VERSION AS OF 1")).containsExactly(2);
    }
}
