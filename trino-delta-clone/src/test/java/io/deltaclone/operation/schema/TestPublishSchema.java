package io.deltaclone.operation.schema;

import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REVERT_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNEXPECTED_PLAN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestPublishSchema
        extends EnvironmentTest
{
    @Test
    void publishesEveryKindOfChangeAndRevertsIt()
    {
        List.of("changed", "dropped", "rebuilt", "same").forEach(table -> create(table, 1, 2, 2));
        run("CREATE VIEW kept AS SELECT * FROM same", "CREATE VIEW redefined AS SELECT * FROM same", "CREATE VIEW grown AS SELECT 1 id");
        run(cloneSchema());
        Path rebuiltFolder = folder("rebuilt");
        rebuild("rebuilt", select(2, 3, 4));
        inDev("DELETE FROM changed WHERE id = 2",
                "INSERT INTO changed VALUES 7",
                "DROP TABLE dropped",
                "CREATE TABLE fresh AS " + select(5),
                "CREATE OR REPLACE VIEW redefined AS SELECT * FROM lake.%s.fresh".formatted(dev),
                "DROP VIEW grown",
                "CREATE TABLE grown AS " + select(8));

        assertThat(rows(diff("table_name, table_type, action, rows_added, rows_removed", "prune => true"))).containsExactly(
                row("changed", "BASE TABLE", "publish", 1L, 2L),
                row("dropped", "BASE TABLE", "drop", 0L, 3L),
                row("fresh", "BASE TABLE", "create", 1L, 0L),
                row("grown", "BASE TABLE", "replace", 1L, 0L),
                row("kept", "VIEW", "none", null, null),
                row("rebuilt", "BASE TABLE", "replace", 2L, 2L),
                row("redefined", "VIEW", "replace", null, null),
                row("same", "BASE TABLE", "none", 0L, 0L));
        assertFails(publish("prune => true"), DELTA_CLONE_UNEXPECTED_PLAN, "redefined");
        String statement = reviewed("prune => true");
        String published = query(statement);
        assertThat(plan("prune => true")).isEmpty();
        run(statement, "DROP SCHEMA %s CASCADE".formatted(dev));

        assertThat(names(schema)).containsExactly("changed", "fresh", "grown", "kept", "rebuilt", "redefined", "same");
        assertThat(Stream.of("changed", "rebuilt", "redefined", "grown").map(this::ids))
                .containsExactly(row(1, 7), row(2, 3, 4), row(5), row(8));
        assertThat(folder("rebuilt")).isEqualTo(rebuiltFolder);
        assertThat(column("SELECT id FROM rebuilt FOR VERSION AS OF 0")).hasSize(3);
        assertThat(rows("SELECT * FROM system.clones WHERE schema_name = '%s'".formatted(schema))).isEmpty();

        run("INSERT INTO changed VALUES 9", "INSERT INTO rebuilt VALUES 9");
        String reverted = query(revert(schema, published));
        run(revert("lake." + schema, published));
        assertThat(names(schema)).containsExactly("changed", "dropped", "grown", "kept", "rebuilt", "redefined", "same");
        assertThat(Stream.of("changed", "rebuilt", "redefined", "grown", "dropped").map(this::ids))
                .containsExactly(row(1, 2, 2, 9), row(1, 2, 2, 9), row(1, 2, 2), row(1), row(1, 2, 2));

        run(revert(schema, reverted));
        assertThat(names(schema)).containsExactly("changed", "fresh", "grown", "kept", "rebuilt", "redefined", "same");
        assertThat(Stream.of("changed", "rebuilt", "redefined", "grown").map(this::ids))
                .containsExactly(row(1, 7, 9), row(2, 3, 4, 9), row(5), row(8));
    }

    @Test
    void oneConflictStopsEverything()
    {
        create("a", 1);
        create("b", 1);
        run(cloneSchema());
        inDev("INSERT INTO a VALUES 2", "CREATE OR REPLACE TABLE b AS " + select(3), "CREATE TABLE c AS " + select(4));
        run("INSERT INTO a VALUES 5", "INSERT INTO b VALUES 5", "CREATE TABLE c AS " + select(5));
        assertThat(plan()).containsExactly("a conflict", "b conflict", "c conflict");
        assertThat(plan("merge => true")).containsExactly("a publish", "b conflict", "c conflict");
        assertFails(publish("merge => true"), DELTA_CLONE_PUBLISH_CONFLICT, "b: ", "has changed rows", "c: ");
        assertThat(ids("a")).containsExactly(1, 5);

        // Neither compaction nor writes that cancel out are a change
        run("DELETE FROM b WHERE id = 5", "ALTER TABLE b EXECUTE optimize", "DROP TABLE c", publish("merge => true"));
        assertThat(Stream.of("a", "b", "c").map(this::ids)).containsExactly(row(1, 2, 5), row(3), row(4));
    }

    @Test
    void publishesAgainAfterFurtherWorkAndAfterARevert()
    {
        create("a", 1);
        create("b", 1);
        run(cloneSchema());
        inDev("INSERT INTO a VALUES 2", "CREATE TABLE c AS " + select(1));
        rebuild("b", select(2));
        run(revert(schema, query(publish())));
        assertThat(plan()).containsExactly("a replace", "b replace", "c create");
        run(publish());
        assertThat(plan()).isEmpty();

        List.of("a", "b", "c").forEach(table -> rebuild(table, select(3)));
        run(publish(), "INSERT INTO b VALUES 4");
        assertThat(plan()).isEmpty();
        assertThat(Stream.of("a", "b", "c").map(this::ids)).containsExactly(row(3), row(3, 4), row(3));
        inDev("INSERT INTO b VALUES 5", "DROP TABLE c");
        assertThat(plan("prune => true")).containsExactly("b conflict", "c drop");
    }

    @Test
    void aRebuiltTableMayHaveAnyLayout()
    {
        run("CREATE TABLE mapped WITH (column_mapping_mode = 'name', partitioned_by = ARRAY['p']) AS SELECT 1 id, 'x' p");
        run("CREATE TABLE plain AS SELECT 1 id, 'x' p", cloneSchema());
        rebuild("mapped", "SELECT 'one' id, 2.5e0 price");
        inDev("DROP TABLE plain",
                "CREATE TABLE plain WITH (column_mapping_mode = 'name', partitioned_by = ARRAY['p']) AS SELECT 1 id, 'x' p");
        assertThat(rows(diff("rows_added, rows_removed"))).containsExactly(row(1L, 1L), row(0L, 0L));
        assertThat((String) column(diff("schema_changes")).getFirst())
                .isEqualTo("drop column p, change column id from integer to varchar, add column price double, partition by []");

        String published = query(publish());
        assertThat(rows("SELECT * FROM mapped")).containsExactly(row("one", 2.5));
        assertThat(rows("SELECT * FROM plain")).containsExactly(row(1, "x"));
        assertThat(plan()).isEmpty();
        run(revert(schema, published));
        for (String table : List.of("mapped", "plain")) {
            assertThat(rows("SELECT * FROM " + table)).containsExactly(row(1, "x"));
        }
        assertThat((String) value("SHOW CREATE TABLE mapped")).contains("partitioned_by");
        assertThat((String) value("SHOW CREATE TABLE plain")).doesNotContain("partitioned_by");
    }

    @Test
    void aPlanThatHasChangedIsRefused()
    {
        create("a", 1);
        create("busy", 1);
        run(cloneSchema());
        inDev("INSERT INTO a VALUES 2");
        String stale = reviewed();
        inDev("INSERT INTO a VALUES 3");
        assertFails(stale, DELTA_CLONE_UNEXPECTED_PLAN, "diff_schema");
        String current = reviewed();
        run("INSERT INTO busy VALUES 2", current);
        inDev("INSERT INTO a VALUES 4");
        assertFails(current, DELTA_CLONE_UNEXPECTED_PLAN, "diff_schema");
        assertThat(ids("a")).containsExactly(1, 2, 3);
    }

    @Test
    void pruneDropsOnlyWhatAUserDropped()
    {
        List.of("dropped", "excluded", "expired", "written").forEach(table -> create(table, 1));
        run(cloneSchema("exclude => ARRAY['excluded']"));
        inDev("DROP TABLE dropped", "DROP TABLE written", "ALTER TABLE expired SET PROPERTIES expires_at = '2020-01-01'");
        run("CALL system.maintain_clones('%s')".formatted(dev), "INSERT INTO written VALUES 2");
        assertThat(names(dev)).isEmpty();
        assertThat(plan()).isEmpty();
        assertThat(plan("prune => true")).containsExactly("dropped drop", "written conflict");

        run("DROP SCHEMA " + dev, "CREATE SCHEMA " + dev);
        assertFails(publish("prune => true"), DELTA_CLONE_NOT_A_CLONE, "pass source");
        run(publish("prune => true", "source => '%s'".formatted(schema)));
        assertThat(names(schema)).hasSize(4);
    }

    @Test
    void aViewTakesATablesPlaceOnlyWithPrune()
    {
        create("a", 1);
        create("b", 2);
        run(cloneSchema());
        inDev("DROP TABLE a", "CREATE VIEW a SECURITY INVOKER AS SELECT * FROM %s.a".formatted(schema));
        assertFails(publish("prune => true"), DELTA_CLONE_PUBLISH_CONFLICT, "whose place it would take");
        inDev("CREATE OR REPLACE VIEW a SECURITY INVOKER AS SELECT * FROM b");
        assertFails(publish(), DELTA_CLONE_PUBLISH_CONFLICT, "prune => true");
        String published = query(publish("prune => true"));
        assertThat(ids("a")).containsExactly(2);
        run(revert(schema, published));
        assertThat(ids("a")).containsExactly(1);
    }

    @Test
    void aViewThatDbtMakesAgainIsNoChange()
    {
        create("a", 1);
        String view = "CREATE OR REPLACE VIEW v AS SELECT id FROM \"lake\".\"%s\".\"a\"";
        run(view.formatted(schema), cloneSchema());
        inDev(view.formatted(dev));
        run("CREATE OR REPLACE VIEW v AS SELECT 2 id");
        assertThat(plan()).isEmpty();
        inDev("CREATE OR REPLACE VIEW v AS SELECT 3 id");
        assertThat(plan()).containsExactly("v conflict");
    }

    @Test
    void theRevertOfACreationYieldsToLaterRows()
    {
        create("a", 1);
        run(cloneSchema());
        inDev("INSERT INTO a VALUES 2", "CREATE TABLE b AS " + select(1));
        String published = query(publish());
        run("INSERT INTO b VALUES 2");
        assertFails(revert(schema, published), DELTA_CLONE_REVERT_CONFLICT, schema + ".b", "has changed rows");
        assertThat(ids("a")).containsExactly(1, 2);
        assertFails(revert(schema, "20200101_000000_00000_aaaaa"), DELTA_CLONE_VERSION_NOT_FOUND, "30 days");
        assertFails(revert(schema, query("SELECT 1")), DELTA_CLONE_VERSION_NOT_FOUND, "no change");
        assertFails("CALL system.revert('%s', 1)".formatted(schema), DELTA_CLONE_INVALID_ARGUMENT, "query_id");
    }
}
