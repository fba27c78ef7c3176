package io.deltaclone.operation.clone;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaStruct;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Iceberg finds a file's columns by id, by a name mapping or in its partition. A Delta clone must give the same values.
 */
final class TestIcebergColumnsInDelta
        extends IcebergCloneTest
{
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPartitionsValueFillsAColumnThatTheFileLacks(boolean withMetrics)
            throws IOException
    {
        inIceberg("CREATE TABLE src (id integer, p varchar, bin varbinary) WITH (partitioning = ARRAY['p', 'bin'])");
        Path file = parquetFile("SELECT * FROM (VALUES 1, 2, 3) t(id)", true);
        Metrics allNull = new Metrics(3L, Map.of(1, 9L, 2, 9L, 3, 9L), Map.of(2, 3L), Map.of(2, 3L), Map.of());
        edit("src", table -> table.newAppend()
                .appendFile(dataFile(table, file).withMetrics(withMetrics ? allNull : new Metrics(3L))
                        .withPartitionPath("p=b/bin=c").build())
                .commit());
        inIceberg("DELETE FROM src WHERE id = 2");
        run(shallow("src", "thin"), deep("src", "fat"));
        assertSameRows("thin", ice("src"));

        // Now p can't be a partition column of the clone
        inIceberg("ALTER TABLE src SET PROPERTIES partitioning = ARRAY[]", "INSERT INTO src VALUES (4, 'd', NULL)");
        run(refresh("thin"), refresh("fat"), refresh("fat"));

        assertThat(rows("SELECT id, from_utf8(bin) FROM thin WHERE p = 'b'")).containsExactlyInAnyOrder(row(1, "c"), row(3, "c"));
        assertSameRows("fat", "thin");
        assertThat(version("fat")).isEqualTo(1);
    }

    @Test
    void filesWithNeitherIdsNorAMapping()
            throws IOException
    {
        inIceberg("CREATE TABLE src AS SELECT 1 id, 'x' note, CAST(ROW(1) AS row(a integer)) s");
        run(shallow("src", "before"));
        append(parquetFile("SELECT 2 id, 'y' note, CAST(ROW(2) AS row(a integer)) s", false));
        run(refresh("before"), shallow("src", "after"));

        assertThat(rows("SELECT id, note, s.a FROM after")).containsExactlyInAnyOrder(row(1, "x", 1), row(2, "y", 2));
        assertSameRows("before", "after");
        // Spark reads no file without ids in the mode id, and a clone keeps its mode
        assertThat(properties("after")).containsEntry("delta.columnMapping.mode", "name");
        assertThat(dataFiles(folder("after"))).isEmpty();
        assertThat(dataFiles(folder("before"))).hasSize(1);

        Path swapped = parquetFile("SELECT 'z' note, 3 id", false);
        append(swapped);
        assertFails(refresh("after"), DELTA_CLONE_UNSUPPORTED_FEATURE, swapped + " has no field ids", "schema.name-mapping.default");
    }

    @Test
    void physicalNamesAreTheFilesAndNeverChange()
            throws IOException
    {
        inIceberg(
                "CREATE TABLE src AS SELECT 1 id, CAST(ROW(1, 2) AS row(a integer, \"b c\" integer)) s",
                "ALTER TABLE src RENAME COLUMN s.a TO c");
        run(shallow("src", "copy"));
        assertThat(physicalNames("copy")).containsExactly("id", "s", "a", "b_x20c");

        inIceberg("ALTER TABLE src RENAME COLUMN id TO n", "INSERT INTO src VALUES (2, ROW(3, 4))");
        run(refresh("copy"), refresh("copy"));

        assertSameRows("copy", ice("src"));
        assertThat(physicalNames("copy")).containsExactly("id", "s", "a", "b_x20c");
        assertThat(column("SELECT n FROM copy WHERE \"$path\" LIKE '%/clone-%'")).containsExactly(2);
        assertThat(version("copy")).isEqualTo(1);
    }

    @Test
    void aRenamedTopLevelColumnCopiesNothing()
            throws IOException
    {
        inIceberg("CREATE TABLE src AS SELECT 1 id", "ALTER TABLE src RENAME COLUMN id TO n", "INSERT INTO src VALUES 2");
        run(shallow("src", "copy"));

        assertSameRows("copy", ice("src"));
        assertThat(dataFiles(folder("copy"))).isEmpty();
        assertThat(properties("copy")).containsEntry("delta.enableDeletionVectors", "true");
    }

    @Test
    void aRefreshReadsOnlyNewFooters()
            throws IOException
    {
        inIceberg("CREATE TABLE src AS SELECT 1 id");
        run(shallow("src", "copy"));
        Path first = path((String) value("SELECT \"$path\" FROM copy"));
        byte[] content = Files.readAllBytes(first);
        inIceberg("INSERT INTO src VALUES 2");

        Files.write(first, new byte[content.length]);
        run(refresh("copy"));
        Files.write(first, content);

        assertThat(ids("copy")).containsExactly(1, 2);
    }

    @Test
    void aCloneWithNamesMadeFromIdsKeepsThem()
            throws IOException
    {
        inIceberg("CREATE TABLE src AS SELECT 1 id, CAST(ROW(1) AS row(a integer)) s");
        run(shallow("src", "copy"));
        ObjectNode metadata = (ObjectNode) actions("copy", "metaData").getLast();
        String earlier = metadata.get("schemaString").asText()
                .replaceAll("(?<id>\\.id\":(\\d+),\"delta.columnMapping.physicalName\":)\"\\w+\"", "${id}\"col-iceberg-$2\"");
        ((ObjectNode) metadata.put("schemaString", earlier).get("configuration")).put(Lineage.BASE_VERSION, "1");
        commit("copy", "{\"metaData\":%s}".formatted(metadata));

        inIceberg("ALTER TABLE src RENAME COLUMN s.a TO b", "INSERT INTO src VALUES (2, ROW(2))");
        run(refresh("copy"));

        assertSameRows("copy", ice("src"));
        assertThat(physicalNames("copy")).containsExactly("col-iceberg-1", "col-iceberg-2", "col-iceberg-3");
        assertThat(dataFiles(folder("copy"))).isEmpty();
    }

    private List<String> physicalNames(String table)
            throws IOException
    {
        DeltaStruct columns = DeltaStruct.fromJson(actions(table, "metaData").getLast().get("schemaString").asText());
        return columns.allFields().map(field -> field.physicalName(ColumnMapping.NAME)).toList();
    }

    private void append(Path file)
    {
        edit("src", table -> table.newAppend().appendFile(dataFile(table, file).withRecordCount(1).build()).commit());
    }

    private static DataFiles.Builder dataFile(Table table, Path file)
    {
        return DataFiles.builder(table.spec()).withPath("file://" + file).withFileSizeInBytes(file.toFile().length());
    }
}
