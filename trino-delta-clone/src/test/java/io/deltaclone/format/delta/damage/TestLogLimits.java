package io.deltaclone.format.delta.damage;

import io.deltaclone.scan.ScanTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLogLimits
        extends ScanTest
{
    @Test
    void aLineMayBeLongButNotEndless()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        Path commit = folder("t").resolve("_delta_log/00000000000000000001.json");
        Files.writeString(commit, "{\"commitInfo\":{\"note\":\"%s\"}}".formatted("x".repeat(30 << 20)));
        assertThat(column("SELECT id FROM t")).containsExactly(1);

        // 8 GB of zeros that take no room on the disk: reading them all would exhaust the heap
        try (RandomAccessFile file = new RandomAccessFile(commit.toFile(), "rw")) {
            file.setLength(8L << 30);
        }
        assertFails("SELECT id FROM t", DELTA_CLONE_LIMIT_EXCEEDED, commit.toString(), "64 MB");

        for (String values : List.of("[" + "[],".repeat(2_000_000) + "1]", "[".repeat(100_000) + "]".repeat(100_000))) {
            Files.writeString(commit, "{\"commitInfo\":{\"note\":%s}}".formatted(values));
            assertFails("SELECT id FROM t", DELTA_CLONE_LIMIT_EXCEEDED, commit.toString(), "too many values or levels");
        }
    }

    @Test
    void aSchemaMayBeDeepButNotEndless()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        Path commit = folder("t").resolve("_delta_log/00000000000000000001.json");
        addNestedColumn(99);
        run("CALL system.shallow_clone('%1$s.t', '%1$s.dev')".formatted(schema));
        assertThat(rows("SELECT id, deep IS NULL FROM dev")).containsExactly(row(1, true));
        for (int depth : List.of(100, 100_000)) {
            Files.delete(commit);
            addNestedColumn(depth);
            assertFails("SELECT id FROM t", DELTA_CLONE_LIMIT_EXCEEDED, "100 levels");
        }
    }

    private void addNestedColumn(int depth)
            throws IOException
    {
        String type = "{\"type\":\"array\",\"elementType\":".repeat(depth) + "\"long\"" + "}".repeat(depth);
        restateMetadata("t", metadata -> metadata.put("schemaString", "{\"type\":\"struct\",\"fields\":[{\"name\":\"id\",\"type\":\"integer\"},{\"name\":\"deep\",\"type\":%s}]}".formatted(type)));
    }
}
