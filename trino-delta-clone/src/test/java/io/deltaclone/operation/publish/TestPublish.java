package io.deltaclone.operation.publish;

import com.fasterxml.jackson.databind.node.IntNode;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNEXPECTED_VERSION;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestPublish
        extends PublishTest
{
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {"shallow|\"\"", "deep|\"\"", "shallow|link => 'symbolic'", "shallow|link => 'hard'"})
    void theSourceTakesTheChangesAndOwnsThem(String depth, String arguments)
            throws IOException
    {
        createSource("deletion_vectors_enabled = true");
        run(cloning(depth, arguments), "DELETE FROM dev WHERE id = 1", "INSERT INTO dev VALUES (5, 'c')", publish());
        assertThat(ids("src")).containsExactly(2, 3, 4, 5);
        assertThat(diff()).isEmpty();
        assertThat(value("SELECT versions_behind FROM system.clones WHERE schema_name = '%s'".formatted(schema))).isEqualTo(0L);

        run(publish(), refresh());
        assertThat(List.of(version("src"), version("dev"))).containsExactly(1L, 3L);
        run("UPDATE dev SET id = 20 WHERE id = 2", "ALTER TABLE dev EXECUTE detach", "DELETE FROM dev WHERE id = 5", publish(), "DROP TABLE dev");
        assertThat(ids("src")).containsExactly(3, 4, 20);
        assertThat(actions("src", "add")).allSatisfy(add -> assertThat(add.toString()).doesNotContain("file:"));
        assertThat(actions("src", "metaData")).hasSize(1);
    }

    @Test
    void aChangedSourceNeedsMerge()
            throws IOException
    {
        branch("");
        run("DELETE FROM dev WHERE id = 1", "DELETE FROM src WHERE id = 3", "INSERT INTO src VALUES (6, 'a')");
        assertRefused(publish(), DELTA_CLONE_PUBLISH_CONFLICT, "has changed rows", "merge => true");
        run(merge(), merge(), publish(), "INSERT INTO dev VALUES (7, 'a')");
        assertThat(ids("src")).containsExactly(2, 4, 6);
        assertRefused(publish(), DELTA_CLONE_PUBLISH_CONFLICT, "merge => true");
        run(merge(), refresh());
        assertThat(ids("dev")).containsExactly(2, 4, 6, 7);

        run("DELETE FROM src WHERE id = 4", "UPDATE dev SET id = 40 WHERE id = 4");
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "base (id = 4, p = b)");
    }

    @Test
    void compactionIsNoChange()
            throws IOException
    {
        createSource("");
        run("INSERT INTO src VALUES (5, 'a')", cloning("shallow", ""), "ALTER TABLE src EXECUTE optimize", "ALTER TABLE dev EXECUTE optimize", publish());
        assertThat(version("src")).isEqualTo(2);
        run("INSERT INTO dev VALUES (6, 'a')", publish(), "DELETE FROM dev WHERE id = 3", publish());
        assertThat(ids("src")).containsExactly(1, 2, 4, 5, 6);
        run("DELETE FROM dev WHERE id = 1", publish());
        assertThat(ids("src")).containsExactly(2, 4, 5, 6);

        run("INSERT INTO src VALUES (7, 'a')", "ALTER TABLE src EXECUTE optimize", "DELETE FROM src WHERE id = 7");
        run("DELETE FROM dev WHERE id = 2", publish());
        assertThat(ids("src")).containsExactly(4, 5, 6);

        run("UPDATE src SET id = 60 WHERE id = 6", "DELETE FROM dev WHERE id = 4");
        assertRefused(publish(), DELTA_CLONE_PUBLISH_CONFLICT, "has changed rows");
    }

    @Test
    void expectedVersionKeepsUnauditedWritesOut()
            throws IOException
    {
        branch("");
        run("INSERT INTO dev VALUES (5, 'a')", "INSERT INTO dev VALUES (6, 'a')");
        assertRefused(publish("expected_version => 1"), DELTA_CLONE_UNEXPECTED_VERSION, "version 2 changed rows");
        assertRefused(publish("expected_version => 3"), DELTA_CLONE_UNEXPECTED_VERSION, "no such version");
        run("ALTER TABLE dev SET PROPERTIES read_only = true", publish("expected_version => 2"), publish("expected_version => 2"));
        assertThat(ids("src")).containsExactly(1, 2, 3, 4, 5, 6);
        assertThat(properties("dev")).containsEntry("clone.baseVersion", "3");
    }

    @Test
    void schemaAndPropertiesGoAlongButNotOverridesOrLineage()
            throws IOException
    {
        createSource("column_mapping_mode = 'name', extra_properties = MAP(ARRAY['owner'], ARRAY['prod'])");
        run(cloning("shallow", "properties => MAP(ARRAY['owner', 'only'], ARRAY['dev', 'here']), expires_after => '1d'"));
        run("ALTER TABLE dev ADD COLUMN seen timestamp(6)", "ALTER TABLE dev RENAME COLUMN p TO part", "COMMENT ON TABLE dev IS 'audited'", set("dev", "tier", "gold"), set("dev", "owner", "me"));
        run("INSERT INTO dev VALUES (5, 'c', TIMESTAMP '2026-01-01 00:00:00')", set("src", "team", "sales"), "INSERT INTO src VALUES (6, 'c')");
        assertRefused(publish(), DELTA_CLONE_PUBLISH_CONFLICT, "property team");
        run(merge());
        assertThat(rows("SELECT id, year(seen) FROM src WHERE part = 'c'")).containsExactlyInAnyOrder(row(5, 2026L), row(6, null));
        assertThat((String) value("SHOW CREATE TABLE src")).contains("COMMENT 'audited'");
        assertThat(properties("src")).containsAllEntriesOf(Map.of("owner", "prod", "tier", "gold", "team", "sales", "delta.columnMapping.maxColumnId", "3")).doesNotContainKey("only");
        assertThat(properties("src").keySet()).noneMatch(key -> key.toString().startsWith("clone."));
        assertThat(actions("src", "metaData").stream().map(metadata -> metadata.get("id")).distinct()).hasSize(1);
        assertThat(actions("src", "protocol").getLast().toString()).contains("timestampNtz");

        run(refresh(), set("dev", "tier", "silver"), set("src", "tier", "bronze"));
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "property tier");
        run("ALTER TABLE src ADD COLUMN other integer", "ALTER TABLE src DROP COLUMN other");
        assertRefused(publish(), DELTA_CLONE_PUBLISH_CONFLICT, "changed its schema");
    }

    @Test
    void aSourceThatIsACloneKeepsItsLineage()
    {
        run("CREATE TABLE origin WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3) t(id)", "CALL system.shallow_clone('%1$s.origin', '%1$s.src')".formatted(schema));
        Map<Object, Object> lineage = properties("src");
        run(cloning("shallow", ""), "DELETE FROM dev WHERE id = 1", "ALTER TABLE src EXECUTE detach", "COMMENT ON TABLE dev IS 'new'", publish(), "DROP TABLE dev");
        assertThat(properties("src")).isEqualTo(lineage);
        assertThat(rows("SELECT * FROM \"src$diff\"")).containsExactly(row(1, "delete"));
        run("CALL system.publish_clone('%s.src')".formatted(schema), "DROP TABLE src");
        assertThat(ids("origin")).containsExactly(2, 3);
    }

    @ParameterizedTest
    @CsvSource({"src,dev,a row of the clone", "dev,src,a row of the source"})
    void noRowEscapesAConstraint(String constrained, String written, String message)
            throws IOException
    {
        branch("");
        editMetadata(constrained, metadata -> metadata.withObjectProperty("configuration").put("delta.constraints.positive", "id > 0"), "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":3}}");
        run("INSERT INTO %s VALUES (-1, 'a')".formatted(written));
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, message, "constraint positive");
        run("UPDATE %s SET id = 5 WHERE id < 0".formatted(written), merge());
        assertThat(ids("src")).containsExactly(1, 2, 3, 4, 5);
        assertFails("INSERT INTO src VALUES (-2, 'a')", CONSTRAINT_VIOLATION, "positive");
    }

    @Test
    void aNestedNotNullDoesNotVouchForAColumn()
            throws IOException
    {
        run("CREATE TABLE src (id integer, s row(id integer))");
        DeltaField id = DeltaField.of("id", DeltaType.Primitive.INTEGER);
        DeltaField struct = DeltaField.of("s", DeltaStruct.of(id.withNullable(false)));
        editMetadata("src", metadata -> metadata.put("schemaString", DeltaStruct.of(id, struct).toJson()));
        run(cloning("shallow", ""), "INSERT INTO src VALUES (NULL, ROW(1))");
        editMetadata("dev", metadata -> metadata.put("schemaString", DeltaStruct.of(id.withNullable(false), struct).toJson()));
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "NOT NULL of id");
    }

    @Test
    void theMergedDefinitionMustBeValid()
            throws IOException
    {
        createSource("change_data_feed_enabled = true");
        run(cloning("shallow", "properties => MAP(ARRAY['delta.enableChangeDataFeed'], ARRAY['false'])"), "ALTER TABLE dev ADD COLUMN _commit_version bigint");
        assertRefused(publish(), DELTA_CLONE_PUBLISH_CONFLICT, "_commit_version");
    }

    @Test
    void aNewFeatureIsAChange()
            throws IOException
    {
        branch("");
        run("INSERT INTO dev VALUES (5, 'a')", set("dev", "delta.feature.v2Checkpoint", "supported"));
        assertRefused(publish("expected_version => 1"), DELTA_CLONE_UNEXPECTED_VERSION, "have changed");
    }

    @Test
    void aRestoreFromTheCloneCountsAsAPublish()
    {
        branch("");
        run("INSERT INTO dev VALUES (5, 'a')", "CALL system.deep_clone(source => '%1$s.dev', target => '%1$s.src', mode => 'replace')".formatted(schema), "ALTER TABLE src EXECUTE optimize");
        run("INSERT INTO dev VALUES (6, 'a')", publish());
        assertThat(ids("src")).containsExactly(1, 2, 3, 4, 5, 6);
    }

    @Test
    void rowsThatCameByAFurtherCloneAreNotMergedAgain()
    {
        branch("");
        String restore = "CALL system.deep_clone(source => '%1$s.grandchild', target => '%1$s.src', mode => 'replace')".formatted(schema);
        run("INSERT INTO dev VALUES (5, 'a')", "CALL system.deep_clone('%1$s.dev', '%1$s.grandchild')".formatted(schema), "ALTER TABLE grandchild EXECUTE optimize", restore, restore);
        assertThat(version("src")).isEqualTo(1);
        assertFails(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "descends from the clone");

        run("CALL system.refresh_clone('%s.dev', true)".formatted(schema), "INSERT INTO dev VALUES (6, 'a')", "INSERT INTO src VALUES (7, 'a')", merge());
        assertThat(ids("src")).containsExactly(1, 2, 3, 4, 5, 6, 7);
    }

    @Test
    void rowsThatCameByTheSourcesOwnSourceAreNotMergedAgain()
    {
        createSource("");
        run("ALTER TABLE src RENAME TO root", "CALL system.shallow_clone('%1$s.root', '%1$s.src')".formatted(schema), cloning("shallow", ""), "INSERT INTO dev VALUES (5, 'a')");
        run("CALL system.deep_clone(source => '%1$s.dev', target => '%1$s.root', mode => 'replace')".formatted(schema), "ALTER TABLE root EXECUTE optimize");
        run("CALL system.refresh_clone('%s.src')".formatted(schema));
        assertFails(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "descends from the clone");
    }

    @Test
    void aMergeLeavesNoHiddenColumnInAnUnmappedSource()
    {
        branch("");
        run("ALTER TABLE src ADD COLUMN v integer", refresh(), "CALL system.shallow_clone(source => '%1$s.dev', target => '%1$s.dev', version => 0, mode => 'replace')".formatted(schema));
        run("INSERT INTO src VALUES (5, 'a', 50)");
        assertFails(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "do not fit");
    }

    @Test
    void identityValuesStayUnique()
            throws IOException
    {
        run("CREATE TABLE src (id bigint, v integer)");
        DeltaField id = DeltaField.of("id", DeltaType.Primitive.LONG).with(DeltaField.IDENTITY_START, IntNode.valueOf(1)).with(DeltaField.IDENTITY_STEP, IntNode.valueOf(1));
        editMetadata("src", metadata -> metadata.put("schemaString", DeltaStruct.of(id, DeltaField.of("v", DeltaType.Primitive.INTEGER)).toJson()), "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":6}}");
        run(cloning("shallow", ""), "INSERT INTO dev (v) VALUES 1, 2", publish(), "INSERT INTO src (v) VALUES 3", "ALTER TABLE dev ADD COLUMN w integer", merge(), "INSERT INTO src (v) VALUES 4");
        assertThat(ids("src")).containsExactly(1L, 2L, 3L, 4L);
        run("INSERT INTO dev (v) VALUES 5");
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "identity");
    }

    @Test
    void anAppendOnlySourceTakesOnlyAppends()
            throws IOException
    {
        createSource("extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true'])");
        run(cloning("shallow", "properties => MAP(ARRAY['delta.appendOnly'], ARRAY['false'])"), "INSERT INTO dev VALUES (5, 'a')", "ALTER TABLE dev EXECUTE optimize", publish());
        assertThat(ids("src")).containsExactly(1, 2, 3, 4, 5);
        assertThat(actions("src", "remove")).isEmpty();
        run("DELETE FROM dev WHERE id = 3");
        assertRefused(publish(), DELTA_CLONE_APPEND_ONLY, "append-only");
    }

    @Test
    void aSourceThatAllowsNoVectorsGetsNone()
            throws IOException
    {
        createSource("deletion_vectors_enabled = false");
        run(cloning("shallow", "properties => MAP(ARRAY['delta.enableDeletionVectors'], ARRAY['true'])"), "DELETE FROM dev WHERE id = 1");
        run(publish());
        assertThat(ids("src")).containsExactly(2, 3, 4);
        assertThat(actions("src", "protocol")).hasSize(1);
    }

    @Test
    void rowsThatStayKeepTheirIds()
    {
        createSource("deletion_vectors_enabled = true, extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])");
        run("DELETE FROM src WHERE p = 'a'", "INSERT INTO src VALUES (5, 'c'), (6, 'c')", cloning("shallow", ""));
        List<List<Object>> before = rows("SELECT id, \"$row_id\" FROM src WHERE id <> 5");
        run("UPDATE dev SET id = 50 WHERE id = 5", "INSERT INTO dev VALUES (7, 'd')", publish());
        assertThat(rows("SELECT id, \"$row_id\" FROM src WHERE id < 7")).containsExactlyInAnyOrderElementsOf(before);
        assertThat(column("SELECT \"$row_id\" FROM src WHERE id >= 7")).containsExactlyInAnyOrder(6L, 7L);
    }

    @Test
    void theFeedHoldsTheNetRowsOfEveryType()
    {
        run(
                """
                CREATE TABLE src WITH (change_data_feed_enabled = true, deletion_vectors_enabled = false) AS
                SELECT id, id = 1 a, 1e0 * id b, CAST(id AS decimal(30, 2)) c, TIMESTAMP '2026-01-01 00:00:00.123456 UTC' d, ARRAY['x', NULL] e, MAP(ARRAY['k'], ARRAY[id]) f,
                    CAST(ROW(id, X'01') AS row(x integer, y varbinary)) g, CAST(id AS variant) h
                FROM (VALUES 1, 1, 2, 3) t(id)""");
        run(cloning("shallow", ""), "UPDATE dev SET f = MAP(ARRAY['k'], ARRAY[0]) WHERE id = 2", "INSERT INTO dev SELECT * FROM dev WHERE id = 1", "DELETE FROM dev WHERE id = 3");
        List<List<Object>> expected = List.of(row(1, 1, "insert"), row(1, 1, "insert"), row(2, 2, "delete"), row(2, 0, "insert"), row(3, 3, "delete"));
        assertThat(rows("SELECT id, f['k'], _change_type FROM \"dev$diff\"")).containsExactlyInAnyOrderElementsOf(expected);
        run(publish(), "UPDATE dev SET id = id", publish());
        assertThat(rows("SELECT id, f['k'], _change_type FROM TABLE(system.table_changes('%s', 'src', 0))".formatted(schema))).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void refusesWhatIsNotItsToPublish()
            throws IOException
    {
        branch("");
        run("INSERT INTO dev VALUES (5, 'a')", "ALTER TABLE src SET PROPERTIES read_only = true");
        assertRefused(publish(), DELTA_CLONE_READ_ONLY, "read-only");
        assertFails("CALL system.publish_clone('%s.src')".formatted(schema), DELTA_CLONE_NOT_A_CLONE, "no source");
        assertFails("CALL system.publish_clone('dev')", DELTA_CLONE_INVALID_ARGUMENT, "clone");
        run("CALL system.shallow_clone('%s', '%s.located')".formatted(lake.location(session, "src"), schema));
        assertFails("CALL system.publish_clone('%s.located')".formatted(schema), PERMISSION_DENIED, "by location");
        run("ALTER TABLE src RENAME TO old");
        assertFails(publish(), DELTA_CLONE_SOURCE_CHANGED, "dropped or renamed");
        createSource("");
        assertRefused(merge(), DELTA_CLONE_SOURCE_CHANGED, "dropped or renamed");
    }
}
