package io.deltaclone.operation.clone;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.ForeignCommits;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Combinations of features, properties and types that the protocol rules out.
 */
final class TestConflictingDefinitions
        extends CloneTest
{
    private static final String UNIFORM = "delta.universalFormat.enabledFormats";
    private static final String REPLACE = "mode => 'replace'";

    @Test
    void aTargetKeepsItsOwnUniversalFormat()
            throws IOException
    {
        run("CREATE TABLE t (id int) WITH (%s)".formatted(compatibleWith("V2")), "INSERT INTO t VALUES 1");
        JsonNode metadata = actions("t", "metaData").getLast();
        ((ObjectNode) metadata.get("configuration")).put(UNIFORM, "iceberg");
        commit("t", "{\"metaData\":%s}".formatted(metadata));
        run(deep("t", "backup"), "DELETE FROM t", deep("backup", "t", REPLACE));

        assertThat(properties("backup")).doesNotContainKey(UNIFORM);
        assertThat(properties("t")).containsEntry(UNIFORM, "iceberg");
        run("CREATE TABLE plain WITH (column_mapping_mode = 'name') AS SELECT 2 id");
        assertFails(deep("plain", "t", REPLACE), DELTA_CLONE_CANNOT_REPLACE, UNIFORM);
        assertThat(ids("t")).containsExactly(1);
    }

    @Test
    void aClusteredTableIsNotReplacedByAPartitionedOne()
            throws IOException
    {
        createSource("partitioned");
        run("CREATE TABLE t AS SELECT 1 id", "CREATE TABLE flat AS SELECT 2 id");
        commit("t",
                """
                {"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["clustering","domainMetadata"]}}""");

        assertFails(shallow("partitioned", "t", REPLACE), DELTA_CLONE_CANNOT_REPLACE, "clustered", "partitioned");
        run(shallow("flat", "t", REPLACE));
        assertThat(ids("t")).containsExactly(2);
    }

    @Test
    void whatIcebergCompatibilityRulesOut()
    {
        String create = "CREATE TABLE t (id int, odd %s) WITH (%s)";
        assertFails(create.formatted("row(v variant)", compatibleWith("V2")), DELTA_CLONE_INVALID_PROPERTY, "a variant", "column odd");
        assertFails(create.formatted("array(int)", compatibleWith("V1")), DELTA_CLONE_INVALID_PROPERTY, "an array or a map");
        assertFails(create.formatted("row(m map(int, int))", compatibleWith("V1")), DELTA_CLONE_INVALID_PROPERTY, "an array or a map");
        assertFails(create.formatted("int", compatibleWith("V1", "V2")), DELTA_CLONE_INVALID_PROPERTY, "CompatV1", "CompatV2");

        run(create.formatted("row(list array(int))", compatibleWith("V2")));
        assertFails("ALTER TABLE t ADD COLUMN v variant", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "CompatV2", "a variant");
        assertFails("ALTER TABLE t ADD COLUMN odd.v variant", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "CompatV2", "a variant");

        run("CREATE TABLE first (id int) WITH (%s)".formatted(compatibleWith("V1")),
                "CREATE TABLE vectors (id int) WITH (column_mapping_mode = 'name', deletion_vectors_enabled = true)");
        assertFails(shallow("first", "vectors", REPLACE), DELTA_CLONE_CANNOT_REPLACE, "deletionVectors");
    }

    @Test
    void noFileIsWrittenWhereVoidWouldLeaveNothingToStore()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id", "ALTER TABLE t ADD COLUMN odd int");
        for (DeltaType type : List.of(
                DeltaStruct.of(DeltaField.of("a", Primitive.VOID)),
                new ArrayOf(Primitive.VOID, true),
                new MapOf(Primitive.STRING, Primitive.VOID, true))) {
            ForeignCommits.changeColumns(folder("t"), field -> field.name().equals("odd") ? field.withType(type) : field);
            assertFails("INSERT INTO t (id) VALUES 2", DELTA_CLONE_UNSUPPORTED_FEATURE, "column odd has the type void");
        }
        assertThat(rows("TABLE t")).containsExactly(row(1, null));
        assertThat(dataFiles(folder("t"))).hasSize(1);
    }

    private static String compatibleWith(String... versions)
    {
        return "column_mapping_mode = 'name', extra_properties = map_from_entries(ARRAY[%s])"
                .formatted(Stream.of(versions).map("('delta.enableIcebergCompat%s', 'true')"::formatted).collect(joining(", ")));
    }
}
