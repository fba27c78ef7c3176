package io.deltaclone.operation.clone;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_PARQUET;
import static io.deltaclone.storage.TestingStorage.write;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

final class TestSparkParquetEntries
        extends ParquetSourceTest
{
    @Test
    void entriesAndFoldersThatHideRows()
            throws IOException
    {
        hive("CREATE TABLE src (id integer, x integer, at varchar) WITH (partitioned_by = ARRAY['at'], external_location = 'local://%s')".formatted(Files.createDirectories(path(lake.newLocation()))));
        Path file = write(path(lake.newLocation()).resolve("table/part/file"), "SELECT 1 id");
        Path partition = file.getParent();
        hive("CALL system.register_partition('%s', 'src', ARRAY['at'], ARRAY['2026-01-01 09:00:00'], 'local://%s')".formatted(schema, partition));
        describeAsSparks("{}");
        run(deep("src", "c"));
        assertThat(rows("SELECT id, x, at FROM c")).containsExactly(row(1, null, LocalDateTime.parse("2026-01-01T09:00")));

        for (Path marker : List.of(partition.resolve("_spark_metadata/0"), partition.resolveSibling("_delta_log/0"))) {
            Files.createDirectories(marker.getParent());
            Files.writeString(marker, "{}");
            assertFails(refresh("c"), DELTA_CLONE_NOT_PARQUET, "not every file counts");
            Files.delete(marker);
        }
        describeAsSparks("{\"EXISTS_DEFAULT\":\"42\"}");
        assertFails(refresh("c"), DELTA_CLONE_INCOMPATIBLE_FILES, "column x", "42");
        Files.move(partition, partition.resolveSibling("moved"));
        assertFails(refresh("c"), DELTA_CLONE_FILE_MISSING, partition.toString());
    }

    private void describeAsSparks(String metadataOfX)
            throws IOException
    {
        Path file = hiveFolder("src").resolve(".trinoSchema");
        ObjectNode entry = (ObjectNode) new JsonMapper().readTree(file.toFile());
        String fields = Stream.of("id:integer:{}", "x:integer:" + metadataOfX, "at:timestamp:{}")
                .map(field -> "{\"name\":\"%s\",\"type\":\"%s\",\"nullable\":true,\"metadata\":%s}".formatted((Object[]) field.split(":", 3)))
                .collect(joining(","));
        entry.withObject("parameters").put("spark.sql.sources.provider", "parquet").put("spark.sql.sources.schema", "{\"type\":\"struct\",\"fields\":[%s]}".formatted(fields));
        Files.writeString(file, entry.toString());
    }
}
