package io.deltaclone.operation.schema;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

final class TestEnvironmentViews
        extends EnvironmentTest
{
    @Test
    void productionNeverReadsFromASchemaThatWasClonedSeparately()
    {
        create("a", 1);
        run("CREATE SCHEMA %s_marts".formatted(schema), cloneSchema());
        run("CALL system.clone_schema('%s_marts', '%s_marts')".formatted(schema, dev));
        run("CREATE VIEW %1$s_marts.v AS SELECT * FROM %1$s.a".formatted(dev), "INSERT INTO %s.a VALUES 2".formatted(dev));
        catchThrowable(() -> run("CALL system.publish_schema('%s_marts')".formatted(dev)));
        assertThat(names(schema + "_marts")).allSatisfy(view -> assertThat(ids(schema + "_marts." + view)).containsExactly(1));
    }

    @Test
    void refreshingOneOfSeveralSchemasKeepsItsViewsInTheEnvironment()
    {
        create("a", 1);
        run("CREATE SCHEMA %s_marts".formatted(schema), "CREATE VIEW %1$s_marts.v AS SELECT * FROM %1$s.a".formatted(schema));
        run("CALL system.clone_schema('%s%%', '%s%%')".formatted(schema, dev), "INSERT INTO %s.a VALUES 2".formatted(dev));
        run("CALL system.clone_schema(source => '%s_marts', target => '%s_marts', mode => 'refresh')".formatted(schema, dev));
        assertThat(ids(dev + "_marts.v")).containsExactly(1, 2);
    }

    @Test
    void aViewDoesNotReplaceATableThatItReadsByItsBareName()
    {
        create("a", 1);
        run(cloneSchema(), "DROP TABLE %s.a".formatted(dev), "CREATE VIEW %s.a SECURITY INVOKER AS SELECT * FROM a".formatted(dev));
        assertThat(plan("prune => true")).containsExactly("a conflict");
    }

    @Test
    void aMergeKeepsTheCommentOfACopiedView()
    {
        run("CREATE VIEW v AS SELECT 1 id", cloneSchema());
        inDev("COMMENT ON VIEW v IS 'explained'");
        assertThat(plan()).containsExactly("v replace");
        run(refresh("merge => true"));
        assertThat(plan()).containsExactly("v replace");
    }

    @Test
    void aViewCanBeRenamed()
    {
        run("CREATE VIEW v AS SELECT 1 id", "ALTER VIEW v RENAME TO v__dbt_backup");
        assertThat(names(schema)).containsExactly("v__dbt_backup");
    }
}
