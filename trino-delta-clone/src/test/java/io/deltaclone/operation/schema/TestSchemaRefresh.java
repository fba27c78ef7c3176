package io.deltaclone.operation.schema;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_RETENTION_TOO_SHORT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

final class TestSchemaRefresh
        extends EnvironmentTest
{
    @Test
    void aMergeRebasesTheWholeSchema()
    {
        List.of("changed", "dropped", "rebuilt").forEach(table -> create(table, 1));
        run("CREATE VIEW v AS SELECT 1 id", cloneSchema());
        inDev("INSERT INTO changed VALUES 2", "DROP TABLE dropped", "CREATE OR REPLACE VIEW v SECURITY INVOKER AS SELECT 2 id");
        rebuild("rebuilt", select(2));
        run("INSERT INTO changed VALUES 3", "CREATE TABLE later AS " + select(3), refresh("merge => true"));
        assertThat(names(dev)).containsExactly("changed", "later", "rebuilt", "v");
        assertThat(ids(dev + ".changed")).containsExactly(1, 2, 3);
        assertThat(plan("prune => true")).containsExactly("changed publish", "dropped drop", "rebuilt replace", "v replace");

        run("INSERT INTO rebuilt VALUES 3");
        assertFails(refresh("merge => true"), DELTA_CLONE_HAS_CHANGES, "rebuilt", "can't be merged");
        run(refresh("discard_changes => true"));
        assertThat(Stream.of("changed", "dropped", "rebuilt", "v").map(name -> ids(dev + "." + name)))
                .containsExactly(row(1, 3), row(1), row(1, 3), row(1));
        assertThat(plan("prune => true")).isEmpty();
    }

    @Test
    void aPublishedSchemaCanBeRefreshed()
    {
        create("a", 1);
        run(cloneSchema());
        rebuild("a", select(2));
        inDev("CREATE TABLE b AS " + select(2), "CREATE VIEW v AS SELECT * FROM b");
        assertFails(refresh(), DELTA_CLONE_NOT_A_CLONE, "made anew");
        run(publish(), "INSERT INTO a VALUES 3", "INSERT INTO b VALUES 3", "CREATE OR REPLACE VIEW v AS SELECT 4 id", refresh());
        assertThat(Stream.of("a", "b", "v").map(name -> ids(dev + "." + name))).containsExactly(row(2, 3), row(2, 3), row(4));
    }

    @Test
    void discardingNeverTouchesATableOfUnknownOrigin()
    {
        create("a", 1);
        run(cloneSchema(), "INSERT INTO a VALUES 2");
        assertFails(
                "CALL system.clone_schema(source => '%s', target => '%s', mode => 'refresh', discard_changes => true)"
                        .formatted(dev, schema),
                DELTA_CLONE_NOT_A_CLONE,
                "records no source");
        assertThat(ids("a")).containsExactly(1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"refresh", "replace"})
    void followsViewsAndTablesThatChangeKindOrGo(String mode)
    {
        create("t", 1);
        run("CREATE VIEW v AS SELECT 1 id", "CREATE VIEW gone AS SELECT 1 id", cloneSchema());
        run("DROP TABLE t", "CREATE VIEW t AS SELECT 2 id", "DROP VIEW v", "CREATE TABLE v AS " + select(3), "DROP VIEW gone");
        String followed = query(cloneSchema("mode => '%s'".formatted(mode), "prune => true"));
        assertThat(names(dev)).containsExactly("t", "v");
        assertThat(Stream.of("t", "v").map(name -> ids(dev + "." + name))).containsExactly(row(2), row(3));
        run(revert(dev, followed));
        assertThat(Stream.of("gone", "t", "v").map(name -> ids(dev + "." + name))).containsOnly(row(1));
    }

    @Test
    void revertsACreationARefreshAndAReplace()
    {
        create("a", 1);
        run("CREATE VIEW v AS SELECT * FROM a", revert(dev, query(cloneSchema("link => 'symbolic'"))));
        assertThat(column("SHOW SCHEMAS")).doesNotContain(dev);

        run(cloneSchema(), "INSERT INTO a VALUES 2");
        run(revert(dev, query(refresh())));
        assertThat(ids(dev + ".a")).containsExactly(1);
        assertThat(plan()).isEmpty();
        run(refresh());
        assertThat(ids(dev + ".a")).containsExactly(1, 2);

        rebuild("a", select(3));
        String replaced = query("CALL system.clone_schema(source => '%s', target => '%s', mode => 'replace')".formatted(dev, schema));
        run("INSERT INTO a VALUES 4", revert(schema, replaced), "DROP SCHEMA %s CASCADE".formatted(dev));
        assertThat(ids("v")).containsExactly(1, 2, 4);
        assertThat(column("SELECT key FROM \"a$properties\" WHERE key LIKE 'clone.%'")).isEmpty();
    }

    @Test
    void goesOnPastATableThatCannotBeCloned()
    {
        create("a", 1);
        create("b", 1);
        run(cloneSchema());
        inDev("INSERT INTO b VALUES 2");
        for (int id : List.of(2, 3)) {
            run("INSERT INTO a VALUES " + id);
            assertFails(refresh("on_error => 'Continue'"), DELTA_CLONE_INCOMPLETE, "All else was cloned", schema + ".b");
            assertThat(ids(dev + ".a")).hasSize(id);
        }
    }

    @Test
    void followsARebuiltSourceByName()
    {
        create("a", 1);
        run(cloneSchema("follow => 'name'"), "CALL system.shallow_clone('%s.a', 'strict')".formatted(schema));
        run("DROP TABLE a", "CREATE TABLE a AS " + select(2), "CALL system.refresh_clone('%s.a')".formatted(dev));
        assertFails("CALL system.refresh_clone('%s.strict')".formatted(schema), DELTA_CLONE_SOURCE_CHANGED, "follow => 'name'");
        run("DROP TABLE strict", "CALL system.maintain_clones('%s')".formatted(schema));
        assertThat(ids(dev + ".a")).containsExactly(2);
        assertThat(ids(dev + ".a FOR VERSION AS OF 0")).containsExactly(1);

        inDev("INSERT INTO a VALUES 3");
        run("DROP TABLE a", "CREATE TABLE a AS " + select(4));
        assertFails(refresh("merge => true"), DELTA_CLONE_HAS_CHANGES, "rebuilt");
        assertFails("CALL system.publish_clone('%s.a')".formatted(dev), DELTA_CLONE_SOURCE_CHANGED, "dropped or");
        assertThat(plan("merge => true")).containsExactly("a conflict");
        run("DROP TABLE a",
                "CREATE TABLE a WITH (extra_properties = MAP(ARRAY['delta.deletedFileRetentionDuration'], ARRAY['interval 1 hour'])) AS "
                        + select(5));
        assertFails(refresh("discard_changes => true"), DELTA_CLONE_RETENTION_TOO_SHORT, "for a day");
        assertThat(ids(dev + ".a")).containsExactly(2, 3);
    }

    @Test
    void clonesSeveralSchemasWithViewsAcrossThem()
    {
        create("a", 1);
        run("CREATE SCHEMA %s_marts".formatted(schema), "CREATE VIEW %1$s_marts.v SECURITY INVOKER AS SELECT * FROM %1$s.a"
                .formatted(schema));
        run("CALL system.clone_schema('%s%%', '%s%%')".formatted(schema, dev), "INSERT INTO %s.a VALUES 2".formatted(dev));
        assertThat(ids(dev + "_marts.v")).containsExactly(1, 2);
        run("CREATE VIEW %1$s_marts.w AS SELECT * FROM %1$s.a".formatted(dev), "CALL system.publish_schema('%s_marts')".formatted(dev));
        assertThat(ids(schema + "_marts.w")).containsExactly(1);

        String nested = "CALL system.clone_schema(source => '%1$s%%', target => '%1$s_qa%%', mode => 'refresh')".formatted(schema);
        run(nested, nested);
        assertThat(column("SHOW SCHEMAS LIKE '%s%%'".formatted(schema)))
                .containsExactly(schema, schema + "_marts", schema + "_qa", schema + "_qa_marts");
        assertFails("CALL system.clone_schema('%s%%', 'dev')".formatted(schema), DELTA_CLONE_INVALID_ARGUMENT, "one % each");
    }

    @Test
    void takesIcebergTablesOnRequest()
    {
        create("a", 1);
        lake.execute(lake.inIceberg(session), "CREATE TABLE ice AS " + select(2));
        run(cloneSchema());
        assertThat(names(dev)).containsExactly("a");
        run(refresh("other_formats => true"));
        lake.execute(lake.inIceberg(session), "INSERT INTO ice VALUES 3");
        run(refresh("other_formats => true", "merge => true"));
        assertThat(ids(dev + ".ice")).containsExactly(2, 3);
        assertThat(plan("prune => true")).isEmpty();
        inDev("INSERT INTO ice VALUES 4");
        assertThat(plan()).containsExactly("ice conflict");
    }

    @Test
    void anExpiredSchemaGoesWhole()
    {
        create("a", 1);
        create("kept", 1);
        run("CREATE VIEW v AS SELECT * FROM a", cloneSchema("expires_after => '0s'"));
        rebuild("a", select(2));
        inDev("ALTER TABLE kept SET PROPERTIES expires_at = DEFAULT");
        String maintain = "CALL system.maintain_clones('%s')".formatted(dev);
        run(maintain);
        assertThat(names(dev)).containsExactly("a", "kept", "v");

        inDev("DROP TABLE kept");
        run(maintain);
        assertThat(column("SHOW SCHEMAS")).doesNotContain(dev);
        run("CALL system.undrop_table('%s.a', '%s.rescued')".formatted(dev, schema));
        assertThat(ids("rescued")).containsExactly(2);
    }

    @Test
    void aSchemaThatWasThereBeforeNeverExpires()
    {
        create("a", 1);
        run("CREATE SCHEMA " + dev, "CREATE TABLE %s.own AS %s".formatted(dev, select(1)), cloneSchema("expires_after => '0s'"));
        run("CALL system.maintain_clones('%s')".formatted(dev));
        assertThat(names(dev)).containsExactly("own");
    }

    @Test
    void understandsPatternsAsPeopleTypeThem()
    {
        List.of("customer", "nation", "nations").forEach(table -> create(table, 1));
        assertFails(cloneSchema("include => ARRAY['nope']"), DELTA_CLONE_INVALID_ARGUMENT, "selects no table");
        assertThat((String) value("SELECT error FROM system.clone_operations WHERE target = 'lake.%s'".formatted(dev)))
                .contains("selects no");
        run(cloneSchema("include => ARRAY['nat*', '\"Customer\"']", "exclude => ARRAY['%s.nations', 'nothing']".formatted(schema)));
        assertThat(names(dev)).containsExactly("customer", "nation");
        assertFails("CALL system.maintain_clones('nope')", SCHEMA_NOT_FOUND, "nope");
        assertFails("CALL system.shallow_clone('customer', 'copy')", DELTA_CLONE_INVALID_ARGUMENT, "USE");
        assertFails(cloneSchema("merge => true"), DELTA_CLONE_INVALID_ARGUMENT, "mode => 'refresh'");
    }

    @Test
    void rescuesNothingForACloneThatExpiresInTime()
    {
        create("a", 1);
        for (String days : List.of("1d", "30d")) {
            run("CALL system.shallow_clone(source => '%s.a', target => 'for_%s', expires_after => '%2$s')".formatted(schema, days));
        }
        run("DELETE FROM a", "CALL system.maintain_clones('%s')".formatted(schema));
        assertThat(rows("SELECT table_name, status FROM system.clones WHERE schema_name = '%s' ORDER BY 1".formatted(schema)))
                .containsExactly(row("for_1d", "at_risk"), row("for_30d", "independent"));
    }
}
